/* HBase filters in the protobuf form that a scan's filterBytes takes. The caller frees them. */
#pragma once

#include "lib/store/store.h"

GBytes *nt_hbase_filter_pattern(const NtRowPattern *pattern);
/* Exactly these rows, which lie end to end in rising order. */
GBytes *nt_hbase_filter_rows(const guint8 *rows, gsize count, gsize row_bytes);
GBytes *nt_hbase_filter_from_qualifier(NtSlice qualifier, gboolean included);
