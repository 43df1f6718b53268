/* What the files of the embedded back end share. A key is a row followed by a qualifier. */
#pragma once

#include "lib/store/embedded.h"

#include <rocksdb/c.h>

enum {
    NT_SWAP_LOCKS = 64
};

typedef struct {
    NtStore base;
    char *path;
    char *incoming; /* sorted files on their way in */
    NtKeyScheme scheme;
    rocksdb_t *db;
    rocksdb_cache_t *cache;
    rocksdb_options_t *options[NT_FAMILIES];
    rocksdb_column_family_handle_t *families[NT_FAMILIES + 1]; /* the last is RocksDB's default */
    rocksdb_writeoptions_t *synced;
    rocksdb_readoptions_t *by_row, *in_order;
    gint files_made;
    GMutex swap_locks[NT_SWAP_LOCKS];

    GMutex gate; /* guards the rest, and the replacing of `db` and `families` */
    GCond gate_changed;
    guint users;
    gboolean draining;
    GError *failure; /* of a write: none is tried until the database has been opened again */
    gint64 retry_at_us;
} NtEmbedded;

/* TRUE if RocksDB's `fault` is NULL. Otherwise it frees it and sets the error. */
gboolean nt_embedded_check(const NtEmbedded *store, char *fault, GError **error);

/* embedded_gate.c. Use `db` and `families` only between entering and leaving, which may nest. */
gboolean nt_embedded_connect(NtEmbedded *store, GError **error);
void nt_embedded_disconnect(NtEmbedded *store);
gboolean nt_embedded_enter(NtEmbedded *store, gboolean to_write, GError **error);
void nt_embedded_leave(NtEmbedded *store);
/* As nt_embedded_check(), and a fault becomes the store's `failure`. */
gboolean nt_embedded_check_write(NtEmbedded *store, char *fault, GError **error);
/* Whether every write since the database was opened has succeeded, RocksDB's own too. */
gboolean nt_embedded_check_unharmed(NtEmbedded *store, GError **error);

/* Leaves at the end of a scope. */
typedef NtEmbedded NtEmbeddedUser;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtEmbeddedUser, nt_embedded_leave)

gboolean nt_embedded_put(NtStore *base, const NtBatch *sorted, GError **error);
gboolean nt_embedded_remove(NtStore *base, const NtBatch *sorted, GError **error);
gboolean nt_embedded_swap(NtStore *base, NtFamily family, const NtCell *cell,
                          const NtSlice *expected, gboolean *swapped, GError **error);

gboolean nt_embedded_get(NtStore *base, NtFamily family, const guint8 *rows, gsize count,
                         NtCellFunc found, gpointer user_data, GError **error);
gboolean nt_embedded_get_from(NtStore *base, NtFamily family, const guint8 *row, NtSlice qualifier,
                              NtCellFunc found, gpointer user_data, GError **error);
gboolean nt_embedded_scan(NtStore *base, NtFamily family, const NtScan *scan, NtCellFunc found,
                          gpointer user_data, GError **error);
