/* Makes cell sets. One of up to NT_CELL_SET_MEMORY_BYTES is only in memory, and the caller stores
 * its bytes. A larger one is a new file at `path`, synced with its name. */
#pragma once

#include "lib/store/embedded/sets/set.h"

enum {
    NT_CELL_SET_MEMORY_BYTES = 32 * 1024
};

/* The cells of a family that is a set. */
NtCellSet *nt_cell_set_of_batch(const NtBatch *sorted, NtFamily family, const char *path,
                                GError **error);

/* The union. It takes 8 bytes of memory for each qualifier of `sets`. Fails with
 * NT_ERROR_CONFLICT soon after `*cancelled` turns TRUE. */
NtCellSet *nt_cell_sets_merge(NtCellSet *const *sets, guint count, const char *path,
                              const gint *cancelled, GError **error);

/* All but the cells for which `is_doomed` says TRUE. With none of those, another reference to
 * `set`. */
NtCellSet *nt_cell_set_without(NtCellSet *set, NtCellFunc is_doomed, gpointer user_data,
                               const char *path, const gint *cancelled, GError **error);
