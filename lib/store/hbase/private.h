/* What the files of the HBase back end share. The methods are those of NtStoreMethods. */
#pragma once

#include "lib/store/hbase/gateway.h"

/* Each table's extra family, in which a compare-and-set leaves its mark. */
#define NT_HBASE_MARK_FAMILY "_"

typedef struct {
    NtStore store;
    NtGateway *gateway;
    GThreadPool *threads;
    NtKeyScheme scheme;
} NtHbase;

static inline NtHbase *nt_hbase_of(NtStore *store)
{
    return (NtHbase *)store;
}

/* tables.c */
gboolean nt_hbase_prepare_tables(NtHbase *hbase, NtKeyScheme scheme, GError **error);
/* The caller frees the result. */
GPtrArray *nt_hbase_regions(NtStore *store, NtFamily family, GError **error);

/* write.c */
gboolean nt_hbase_put(NtStore *store, const NtBatch *sorted, GError **error);
gboolean nt_hbase_remove(NtStore *store, const NtBatch *sorted, GError **error);
gboolean nt_hbase_swap(NtStore *store, NtFamily family, const NtCell *cell, const NtSlice *expected,
                       gboolean *swapped, GError **error);

/* read.c */
gboolean nt_hbase_get(NtStore *store, NtFamily family, const guint8 *rows, gsize count,
                      NtCellFunc found, gpointer user_data, GError **error);
gboolean nt_hbase_get_from(NtStore *store, NtFamily family, const guint8 *row, NtSlice qualifier,
                           NtCellFunc found, gpointer user_data, GError **error);
gboolean nt_hbase_scan(NtStore *store, NtFamily family, const NtScan *scan, NtCellFunc found,
                       gpointer user_data, GError **error);
