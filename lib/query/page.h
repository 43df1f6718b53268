/* One page of a plan's sightings, in the order in which people read them.
 *
 * Exact ones come first, then possible ones, then near ones with likely misreads ahead. Each
 * serial's sightings are grouped by currency, value and edition, and are newest first. */
#pragma once

#include "lib/query/filter.h"
#include "lib/query/search.h"

typedef struct {
    NtRecord record; /* resolved */
    NtMatch match;
    gboolean likely_misread; /* near only */
} NtHit;

typedef struct {
    NtPlan *plan;
    const NtFilter *filter;
    const NtSearch *search; /* whose plan it is, or NULL for a trace */
    const NtSerial *traced; /* NULL for a search */
    guint limit;
} NtQuestion;

typedef struct {
    GArray *hits; /* NtHit */
    char *next;   /* the position of the next page, or NULL after the last */
    GStringChunk *bytes;
} NtHitPage;

/* `position` is NULL or the `next` of the page before. */
NtHitPage *nt_hit_page_read(const NtQuestion *question, const char *position, GError **error);
void nt_hit_page_free(NtHitPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtHitPage, nt_hit_page_free)
