/* Makes the bytes of a watch index. The same entries in the same order give the same bytes. */
#pragma once

#include "lib/watch/entry.h"

typedef struct NtWatchBuilder NtWatchBuilder;

NtWatchBuilder *nt_watch_builder_new(void);
void nt_watch_builder_free(NtWatchBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtWatchBuilder, nt_watch_builder_free)

/* Copies what matching needs, which the note is not. */
void nt_watch_builder_add(NtWatchBuilder *builder, const char *list, const NtWatchEntry *entry);

/* Appends to `entry_of_slot` (guint32) how many entries were added before each slot's. The caller
 * frees the result. */
GBytes *nt_watch_builder_finish(NtWatchBuilder *builder, gint64 edition, GArray *entry_of_slot);
