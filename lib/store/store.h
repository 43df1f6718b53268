/* HBase's model cut to what we use, with two back ends behind it.
 *
 * Any thread may call anything. A write that returns TRUE is synced to disk; after one that fails,
 * any part of it may be stored, then or later. A store that cannot answer gives
 * NT_ERROR_UNAVAILABLE, never a short result. Reads stream in bounded memory however wide a row
 * is, by rising row and qualifier, on the caller's thread, and give no cell twice. */
#pragma once

#include "lib/store/batch.h"

typedef struct NtStore NtStore;

/* Takes a cell that lives until it returns, and may use the store. FALSE ends the read early. */
typedef gboolean (*NtCellFunc)(const NtCell *cell, gpointer user_data);

/* Matches the rows that equal `row` at every byte where `any` is 0. */
typedef struct {
    guint8 row[NT_NOTE_ROW_BYTES];
    guint8 any[NT_NOTE_ROW_BYTES];
} NtRowPattern;

typedef struct {
    NtSlice start; /* included; a prefix of a row will do; empty: the first row */
    NtSlice stop;  /* not included; empty: the end */
    /* Optional, for notes and partial: skip to the rows that match. */
    const NtRowPattern *pattern;
} NtScan;

/* For each place in a row, a bit for each byte. */
typedef struct {
    guint8 bits[NT_NOTE_ROW_BYTES][256 / 8];
} NtRowAlphabet;

static inline gboolean nt_alphabet_has(const NtRowAlphabet *alphabet, guint place, guint8 byte)
{
    return alphabet->bits[place][byte / 8] >> byte % 8 & 1;
}

typedef struct {
    gboolean (*put)(NtStore *store, const NtBatch *sorted, GError **error);
    gboolean (*get)(NtStore *store, NtFamily family, const guint8 *rows, gsize count,
                    NtCellFunc found, gpointer user_data, GError **error);
    gboolean (*get_from)(NtStore *store, NtFamily family, const guint8 *row, NtSlice qualifier,
                         NtCellFunc found, gpointer user_data, GError **error);
    gboolean (*scan)(NtStore *store, NtFamily family, const NtScan *scan, NtCellFunc found,
                     gpointer user_data, GError **error);
    gboolean (*remove)(NtStore *store, const NtBatch *sorted, GError **error);
    gboolean (*swap)(NtStore *store, NtFamily family, const NtCell *cell, const NtSlice *expected,
                     gboolean *swapped, GError **error);
    GPtrArray *(*regions)(NtStore *store, NtFamily family, GError **error);
    gboolean (*alphabet)(NtStore *store, NtFamily family, NtRowAlphabet *alphabet); /* optional */
    void (*close)(NtStore *store);
} NtStoreMethods;

/* The first member of a back end's own struct. */
struct NtStore {
    const NtStoreMethods *methods;
};

/* Sorts `batch` and writes it, stage by stage or all at once. */
static inline gboolean nt_store_put(NtStore *store, NtBatch *batch, GError **error)
{
    nt_batch_sort(batch);
    return store->methods->put(store, batch, error);
}

/* Reads every cell of `count` distinct rows, which lie end to end in rising order. */
static inline gboolean nt_store_get(NtStore *store, NtFamily family, const guint8 *rows,
                                    gsize count, NtCellFunc found, gpointer user_data,
                                    GError **error)
{
    return store->methods->get(store, family, rows, count, found, user_data, error);
}

/* Reads one row's cells from `qualifier` on, that one included. */
static inline gboolean nt_store_get_from(NtStore *store, NtFamily family, const guint8 *row,
                                         NtSlice qualifier, NtCellFunc found, gpointer user_data,
                                         GError **error)
{
    return store->methods->get_from(store, family, row, qualifier, found, user_data, error);
}

static inline gboolean nt_store_scan(NtStore *store, NtFamily family, const NtScan *scan,
                                     NtCellFunc found, gpointer user_data, GError **error)
{
    return store->methods->scan(store, family, scan, found, user_data, error);
}

/* Deletes the cells that `batch` names. Their values do not matter. For a family that is a set, it
 * may cost a pass over the whole table. */
static inline gboolean nt_store_remove(NtStore *store, NtBatch *batch, GError **error)
{
    nt_batch_sort(batch);
    return store->methods->remove(store, batch, error);
}

/* Writes `cell` only if it now holds `expected`, or, for NULL, is absent. No value may be empty.
 * Write a cell either this way or with nt_store_put(), not both. Not for a family that is a set. */
static inline gboolean nt_store_swap(NtStore *store, NtFamily family, const NtCell *cell,
                                     const NtSlice *expected, gboolean *swapped, GError **error)
{
    return store->methods->swap(store, family, cell, expected, swapped, error);
}

/* The rising start keys (GBytes) of the table's regions as they are now. The first is empty. */
static inline GPtrArray *nt_store_regions(NtStore *store, NtFamily family, GError **error)
{
    return store->methods->regions(store, family, error);
}

/* At least the bytes that the stored rows of a set have. A back end that cannot tell gives all. */
static inline void nt_store_alphabet(NtStore *store, NtFamily family, NtRowAlphabet *alphabet)
{
    if (!store->methods->alphabet || !store->methods->alphabet(store, family, alphabet))
        memset(alphabet, 0xFF, sizeof *alphabet);
}

static inline void nt_store_close(NtStore *store)
{
    store->methods->close(store);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtStore, nt_store_close)
