/* Matches sightings against every watchlist at once. A sink holds the index in memory, where
 * threads may share it. An agent searches its file on disk, from one thread, in a few megabytes. */
#pragma once

#include "lib/watch/entry.h"

typedef struct NtWatchIndex NtWatchIndex;

/* Both fail with NT_ERROR_CORRUPT for what is no index, and a missing file is NT_ERROR_NOT_FOUND.
 */
NtWatchIndex *nt_watch_index_new(GBytes *bytes, GError **error);
NtWatchIndex *nt_watch_index_open(const char *path, GError **error);
void nt_watch_index_free(NtWatchIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtWatchIndex, nt_watch_index_free)

gint64 nt_watch_index_edition(const NtWatchIndex *index);
guint32 nt_watch_index_entries(const NtWatchIndex *index);

typedef struct {
    NtSlice list;
    NtWatchEntry entry; /* without its note */
    NtMatch match;      /* exact or possible */
    guint32 slot;
} NtWatchHit;

/* Takes a hit that lives until it returns. */
typedef void (*NtWatchHitFunc)(const NtRecord *record, const NtWatchHit *hit, gpointer user_data);

/* Gives each entry that the record fits, once. A capture with more than three unread characters
 * fits none. FALSE if the file did not read back, so that hits may have been missed. */
gboolean nt_watch_index_match(NtWatchIndex *index, const NtRecord *record, NtWatchHitFunc hit,
                              gpointer user_data);
