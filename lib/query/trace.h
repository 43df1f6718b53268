/* A note's history, a page at a time.
 *
 * Exact sightings come first, then possible ones, then near ones. Within a page, each serial's
 * sightings are grouped by currency, value and edition, and are newest first. */
#pragma once

#include "lib/table/notes.h"

typedef struct {
    NtSighting sighting;
    NtMatch match;
    gboolean likely_misread; /* near only */
} NtTraced;

typedef struct {
    GArray *traced; /* NtTraced */
    char *next;     /* the position of the next page, or NULL after the last */
    GStringChunk *bytes;
} NtTracePage;

/* `serial` has no unread character. `position` is NULL or the `next` of the page before. */
NtTracePage *nt_trace(NtTables *tables, const NtSerial *serial, gboolean with_near,
                      const char *position, guint limit, GError **error);
void nt_trace_page_free(NtTracePage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtTracePage, nt_trace_page_free)
