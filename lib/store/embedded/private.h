/* What the files of the embedded back end share. A key is a row followed by a qualifier. */
#pragma once

#include "lib/store/embedded/embedded.h"

#include <rocksdb/c.h>

enum {
    NT_SWAP_LOCKS = 64,
    /* RocksDB's column families after ours. A release that lacks the first refuses the store. */
    NT_COLUMNS_SETS = NT_FAMILIES,
    NT_COLUMNS_DEFAULT,
    NT_COLUMNS,
};

typedef struct NtEmbedded NtEmbedded;

typedef struct {
    NtEmbedded *store;
    gboolean takes_large;
    GThread *thread;
    GMutex lock; /* held while any of its sets is rewritten */
} NtMergeLane;

struct NtEmbedded {
    NtStore base;
    char *path;
    char *sets_folder;
    NtKeyScheme scheme;
    rocksdb_t *db;
    rocksdb_cache_t *cache;
    rocksdb_options_t *options[NT_FAMILIES];
    rocksdb_column_family_handle_t *families[NT_COLUMNS];
    rocksdb_writeoptions_t *synced, *unsynced;
    rocksdb_readoptions_t *by_row, *in_order;
    GMutex swap_locks[NT_SWAP_LOCKS];
    NtMergeLane lanes[2];

    GMutex shelf_lock; /* guards this group */
    GPtrArray *shelf;  /* NtShelved */
    guint64 last_set_number;
    gint64 last_shelved_us;
    gint closing;
    GCond closed;

    GMutex gate; /* guards the rest, and the replacing of `db` and `families` */
    GCond gate_changed;
    guint users;
    gboolean draining;
    GError *failure; /* of a write: none is tried until the database has been opened again */
    gint64 retry_at_us;
};

/* TRUE if RocksDB's `fault` is NULL. Otherwise it frees it and sets the error. */
gboolean nt_embedded_check(const NtEmbedded *store, char *fault, GError **error);

/* gate.c. Use `db` and `families` only between entering and leaving, which may nest. */
gboolean nt_embedded_connect(NtEmbedded *store, GError **error);
void nt_embedded_disconnect(NtEmbedded *store);
gboolean nt_embedded_enter(NtEmbedded *store, gboolean to_write, GError **error);
void nt_embedded_leave(NtEmbedded *store);
/* As nt_embedded_check(), and a fault becomes the store's `failure`. */
gboolean nt_embedded_check_write(NtEmbedded *store, char *fault, GError **error);

/* Leaves at the end of a scope. */
typedef NtEmbedded NtEmbeddedUser;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtEmbeddedUser, nt_embedded_leave)

/* merging.c */
void nt_embedded_start_merging(NtEmbedded *store);
void nt_embedded_stop_merging(NtEmbedded *store);
/* Rewrites the sets of `family` that hold a cell for which `is_doomed` says TRUE. */
gboolean nt_embedded_thin(NtEmbedded *store, NtFamily family, NtCellFunc is_doomed,
                          gpointer user_data, GError **error);

/* Runs before anything else uses the store. */
gboolean nt_embedded_upgrade(NtEmbedded *store, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rocksdb_writebatch_t, rocksdb_writebatch_destroy)
/* One atomic, synced write. */
gboolean nt_embedded_write(NtEmbedded *store, rocksdb_writebatch_t *writes, GError **error);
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
gboolean nt_embedded_alphabet(NtStore *base, NtFamily family, NtRowAlphabet *alphabet);
/* Scans RocksDB's keys, even of a family that is a set. */
gboolean nt_embedded_scan_keys(NtEmbedded *store, NtFamily family, const NtScan *scan,
                               NtCellFunc found, gpointer user_data, GError **error);
