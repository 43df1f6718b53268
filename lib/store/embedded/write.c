#include "lib/store/embedded/sets/make.h"
#include "lib/store/embedded/shelf.h"

enum {
    PIECE_BYTES = 32 * 1024
};

#define VALUE_ARGS(cell) (const char *)(cell).value.data, (cell).value.len

static void key_of(const NtCell *cell, GString *key)
{
    key->len = 0;
    nt_put_slice(key, cell->row);
    nt_put_slice(key, cell->qualifier);
}

gboolean nt_embedded_write(NtEmbedded *store, rocksdb_writebatch_t *writes, GError **error)
{
    char *fault = NULL;
    if (rocksdb_writebatch_count(writes))
        rocksdb_write(store->db, store->synced, writes, &fault);
    return nt_embedded_check_write(store, fault, error);
}

static gboolean make_sets(NtEmbedded *store, const NtBatch *sorted, GPtrArray *entries,
                          GError **error)
{
    for (NtFamily family = 0; family < NT_FAMILIES; family++) {
        if (!nt_families[family].is_set || nt_batch_count(sorted, family) == 0)
            continue;
        NtShelved *entry = nt_shelved_new(store, family);
        g_ptr_array_add(entries, entry);
        if (!(entry->set = nt_cell_set_of_batch(sorted, family, entry->path, error))) {
            nt_shelved_delete_files(entries);
            return FALSE;
        }
    }
    return TRUE;
}

/* RocksDB takes one write at a time, and a query waits for its audit entry's. So a long run of
 * journal goes ahead in pieces, which the sync of the last write covers. */
static gboolean write_ahead(NtEmbedded *store, rocksdb_writebatch_t *writes, GError **error)
{
    gsize bytes;
    rocksdb_writebatch_data(writes, &bytes);
    if (bytes < PIECE_BYTES)
        return TRUE;
    char *fault = NULL;
    rocksdb_write(store->db, store->unsynced, writes, &fault);
    rocksdb_writebatch_clear(writes);
    return nt_embedded_check_write(store, fault, error);
}

/* Of the families that are not sets. It leaves at least one key in `writes`, if there are any. */
static gboolean list_keys(NtEmbedded *store, const NtBatch *sorted, gboolean deleting,
                          rocksdb_writebatch_t *writes, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (NtFamily family = 0; family < NT_FAMILIES; family++) {
        for (gsize i = 0; !nt_families[family].is_set && i < nt_batch_count(sorted, family); i++) {
            if (family < NT_FAMILY_REGISTRY && !write_ahead(store, writes, error))
                return FALSE;
            NtCell cell = nt_batch_cell(sorted, family, i);
            key_of(&cell, key);
            if (deleting)
                rocksdb_writebatch_delete_cf(writes, store->families[family], key->str, key->len);
            else
                rocksdb_writebatch_put_cf(writes, store->families[family], key->str, key->len,
                                          VALUE_ARGS(cell));
        }
    }
    return TRUE;
}

gboolean nt_embedded_put(NtStore *base, const NtBatch *sorted, GError **error)
{
    if (!nt_embedded_enter((NtEmbedded *)base, TRUE, error))
        return FALSE;
    g_autoptr(NtEmbeddedUser) store = (NtEmbedded *)base;
    g_autoptr(GPtrArray) entries = nt_shelved_array_new();
    if (!make_sets(store, sorted, entries, error))
        return FALSE;
    g_autoptr(rocksdb_writebatch_t) writes = rocksdb_writebatch_create();
    return list_keys(store, sorted, FALSE, writes, error) &&
           nt_shelf_write(store, writes, entries, error);
}

typedef struct {
    const NtBatch *sorted;
    NtFamily family;
    gsize next; /* the first listed cell that is not below the last one asked about */
} Doomed;

static int compare_listed(const Doomed *doomed, gsize index, const NtCell *cell)
{
    NtCell listed = nt_batch_cell(doomed->sorted, doomed->family, index);
    int order = memcmp(listed.row.data, cell->row.data, NT_NOTE_ROW_BYTES);
    return order ? order : nt_slice_compare(listed.qualifier, cell->qualifier);
}

/* Each set's cells come in order, so the search gallops on from the last one. */
static gboolean is_in_batch(const NtCell *cell, gpointer user_data)
{
    Doomed *doomed = user_data;
    gsize count = nt_batch_count(doomed->sorted, doomed->family), low = doomed->next;
    if (low && compare_listed(doomed, low - 1, cell) >= 0)
        low = 0;
    gsize high = low;
    for (gsize step = 1; high < count && compare_listed(doomed, high, cell) < 0; step *= 2) {
        low = high + 1;
        high = MIN(high + step, count);
    }
    while (low < high) {
        gsize middle = low + (high - low) / 2;
        if (compare_listed(doomed, middle, cell) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    doomed->next = low;
    return low < count && compare_listed(doomed, low, cell) == 0;
}

gboolean nt_embedded_remove(NtStore *base, const NtBatch *sorted, GError **error)
{
    for (NtFamily family = 0; family < NT_FAMILIES; family++)
        if (nt_families[family].is_set && nt_batch_count(sorted, family) &&
            !nt_embedded_thin((NtEmbedded *)base, family, is_in_batch, &(Doomed){sorted, family, 0},
                              error))
            return FALSE;
    if (!nt_embedded_enter((NtEmbedded *)base, TRUE, error))
        return FALSE;
    g_autoptr(NtEmbeddedUser) store = (NtEmbedded *)base;
    g_autoptr(rocksdb_writebatch_t) writes = rocksdb_writebatch_create();
    return list_keys(store, sorted, TRUE, writes, error) && nt_embedded_write(store, writes, error);
}

gboolean nt_embedded_swap(NtStore *base, NtFamily family, const NtCell *cell,
                          const NtSlice *expected, gboolean *swapped, GError **error)
{
    if (!nt_embedded_enter((NtEmbedded *)base, TRUE, error))
        return FALSE;
    g_autoptr(NtEmbeddedUser) store = (NtEmbedded *)base;
    g_autoptr(GString) key = g_string_new(NULL);
    key_of(cell, key);
    g_autoptr(GMutexLocker) locked =
        g_mutex_locker_new(&store->swap_locks[g_string_hash(key) % NT_SWAP_LOCKS]);

    char *fault = NULL;
    gsize len = 0;
    char *held = rocksdb_get_cf(store->db, store->by_row, store->families[family], key->str,
                                key->len, &len, &fault);
    gboolean matches = expected ? held && nt_slice_equal(*expected, nt_slice(held, len)) : !held;
    rocksdb_free(held);
    if (!fault && matches)
        rocksdb_put_cf(store->db, store->synced, store->families[family], key->str, key->len,
                       VALUE_ARGS(*cell), &fault);
    *swapped = matches && !fault;
    return nt_embedded_check_write(store, fault, error);
}
