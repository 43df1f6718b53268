/* Folds a timeline into events, in the order of their last records, newest first.
 *
 * An event is a device's run of records of one kind, transaction and currency, with no pause longer
 * than NT_EVENT_PAUSE_MS_MAX. Records with no transaction must also share their container, operator
 * and account, and pause for a minute at most. Each status record is an event. */
#pragma once

#include "lib/query/timeline.h"

enum {
    NT_EVENT_PAUSE_MS_MAX = 10 * 60 * 1000
};

typedef struct {
    NtRecord last;
    gint64 first_ms;
    gint64 notes;    /* without the rejected */
    double value;    /* of those notes */
    gint64 rejected; /* or retracted */
    gint64 suspect;  /* or counterfeit */
    gint64 images;
    GPtrArray *containers; /* distinct texts */
    gboolean is_marked;
    GStringChunk *bytes;
} NtEventSum;

/* Sets `*is_marked` for a record that marks its whole event. */
typedef gboolean (*NtMarkFunc)(const NtRecord *record, gboolean *is_marked, gpointer user_data,
                               GError **error);

typedef struct NtEvents NtEvents;

NtEvents *nt_events_new(NtTimeline *timeline, NtMarkFunc mark, gpointer user_data);
void nt_events_free(NtEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtEvents, nt_events_free)

/* Sets `*sum` to the next one, which lives until the next call; to NULL at the end. */
gboolean nt_events_next(NtEvents *events, const NtEventSum **sum, GError **error);
