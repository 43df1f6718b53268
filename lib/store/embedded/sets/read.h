/* Reads several cell sets as one, as lib/store/store.h describes. `sets` holds NtCellSet. */
#pragma once

#include "lib/store/embedded/sets/set.h"

/* Gives each row's cells from `from_qualifier` on. */
gboolean nt_cell_sets_get(const GPtrArray *sets, const guint8 *rows, gsize count,
                          NtSlice from_qualifier, NtCellFunc found, gpointer user_data,
                          GError **error);

gboolean nt_cell_sets_scan(const GPtrArray *sets, const NtScan *scan, NtCellFunc found,
                           gpointer user_data, GError **error);
