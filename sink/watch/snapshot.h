/* One edition of all watchlists, ready to match. It never changes, so threads may share it. */
#pragma once

#include "lib/watch/index.h"
#include "sink/watch/lists.h"

typedef struct {
    gint64 edition;
    GBytes *bytes;       /* of the index, which agents download */
    NtWatchIndex *index; /* NULL for edition 0 */
    GPtrArray *pages;    /* GBytes */
    GPtrArray *entries;  /* where each starts in its page, in the order of heads and pages */
    GArray *entry_of_slot;
} NtWatchSnapshot;

NtWatchSnapshot *nt_watch_snapshot_load(NtStore *store, const json_t *heads, GError **error);
NtWatchSnapshot *nt_watch_snapshot_ref(NtWatchSnapshot *snapshot);
void nt_watch_snapshot_unref(NtWatchSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtWatchSnapshot, nt_watch_snapshot_unref)

/* With its note. It lives as long as the snapshot. */
NtWatchEntry nt_watch_snapshot_entry(const NtWatchSnapshot *snapshot, guint32 number);

static inline guint32 nt_watch_snapshot_number(const NtWatchSnapshot *snapshot,
                                               const NtWatchHit *hit)
{
    return g_array_index(snapshot->entry_of_slot, guint32, hit->slot);
}
