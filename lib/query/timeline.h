/* The records of a device, a transaction or a container, newest first, in bounded pieces.
 * Undated records stand at the time at which they were received. */
#pragma once

#include "lib/query/filter.h"
#include "lib/table/hours.h"

typedef struct NtTimeline NtTimeline;

/* What `filter` wants of the records whose `field` is `text`. The field is the device, which takes
 * in its aliases, the transaction or the container. `expected` is how many records will probably
 * be taken. What the filter and `text` point to must outlive the result. */
NtTimeline *nt_timeline_new(NtTables *tables, const NtFilter *filter, NtText field, NtSlice text,
                            guint expected);
void nt_timeline_free(NtTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtTimeline, nt_timeline_free)

/* Sets `*entry` to the next one, resolved, which lives until the next call; to NULL at the end.
 * The caller has refreshed the tables' names. */
gboolean nt_timeline_next(NtTimeline *timeline, const NtEntry **entry, GError **error);
