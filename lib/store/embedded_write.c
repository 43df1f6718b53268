#include "lib/store/embedded_private.h"

#include <glib/gstdio.h>

/* From here on, a sorted file costs less than the log and the memtable. */
enum {
    SORTED_FILE_CELLS_MIN = 8192
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rocksdb_writebatch_t, rocksdb_writebatch_destroy)

#define KEY_ARGS(cell) (const char *)(cell).row.data, (cell).row.len + (cell).qualifier.len
#define VALUE_ARGS(cell) (const char *)(cell).value.data, (cell).value.len

static gboolean write_log(NtEmbedded *store, rocksdb_writebatch_t *writes, GError **error)
{
    char *fault = NULL;
    if (rocksdb_writebatch_count(writes))
        rocksdb_write(store->db, store->synced, writes, &fault);
    rocksdb_writebatch_clear(writes);
    return nt_embedded_check_write(store, fault, error);
}

static char *write_sorted_file(NtEmbedded *store, const NtBatch *sorted, NtFamily family,
                               const char *path)
{
    char *fault = NULL;
    rocksdb_envoptions_t *environment = rocksdb_envoptions_create();
    rocksdb_sstfilewriter_t *file =
        rocksdb_sstfilewriter_create(environment, store->options[family]);
    rocksdb_sstfilewriter_open(file, path, &fault);
    for (gsize i = 0, count = nt_batch_count(sorted, family); i < count && !fault; i++) {
        NtCell cell = nt_batch_cell(sorted, family, i);
        rocksdb_sstfilewriter_put(file, KEY_ARGS(cell), VALUE_ARGS(cell), &fault);
    }
    if (!fault)
        rocksdb_sstfilewriter_finish(file, &fault);
    rocksdb_sstfilewriter_destroy(file);
    rocksdb_envoptions_destroy(environment);
    return fault;
}

/* RocksDB syncs the file, its folder and the manifest before this returns. */
static gboolean ingest(NtEmbedded *store, const NtBatch *sorted, NtFamily family, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%s/%u.sst", store->incoming, g_atomic_int_add(&store->files_made, 1));
    char *fault = write_sorted_file(store, sorted, family, path);
    gboolean unharmed = fault || nt_embedded_check_unharmed(store, error);
    if (!fault && unharmed) {
        rocksdb_ingestexternalfileoptions_t *options = rocksdb_ingestexternalfileoptions_create();
        rocksdb_ingestexternalfileoptions_set_move_files(options, 1);
        rocksdb_ingest_external_file_cf(store->db, store->families[family],
                                        (const char *const *)&path, 1, options, &fault);
        rocksdb_ingestexternalfileoptions_destroy(options);
    }
    g_unlink(path);
    return unharmed && nt_embedded_check_write(store, fault, error);
}

gboolean nt_embedded_put(NtStore *base, const NtBatch *sorted, GError **error)
{
    if (!nt_embedded_enter((NtEmbedded *)base, TRUE, error))
        return FALSE;
    g_autoptr(NtEmbeddedUser) store = (NtEmbedded *)base;
    g_autoptr(rocksdb_writebatch_t) writes = rocksdb_writebatch_create();
    for (guint family = 0; family < NT_FAMILIES; family++) {
        gsize count = nt_batch_count(sorted, family);
        if (family == NT_FAMILY_NOTES && count >= SORTED_FILE_CELLS_MIN) {
            if (!write_log(store, writes, error) || !ingest(store, sorted, family, error))
                return FALSE;
            continue;
        }
        for (gsize i = 0; i < count; i++) {
            NtCell cell = nt_batch_cell(sorted, family, i);
            rocksdb_writebatch_put_cf(writes, store->families[family], KEY_ARGS(cell),
                                      VALUE_ARGS(cell));
        }
    }
    return write_log(store, writes, error);
}

gboolean nt_embedded_remove(NtStore *base, const NtBatch *sorted, GError **error)
{
    if (!nt_embedded_enter((NtEmbedded *)base, TRUE, error))
        return FALSE;
    g_autoptr(NtEmbeddedUser) store = (NtEmbedded *)base;
    g_autoptr(rocksdb_writebatch_t) writes = rocksdb_writebatch_create();
    for (guint family = 0; family < NT_FAMILIES; family++) {
        for (gsize i = 0; i < nt_batch_count(sorted, family); i++) {
            NtCell cell = nt_batch_cell(sorted, family, i);
            rocksdb_writebatch_delete_cf(writes, store->families[family], KEY_ARGS(cell));
        }
    }
    return write_log(store, writes, error);
}

gboolean nt_embedded_swap(NtStore *base, NtFamily family, const NtCell *cell,
                          const NtSlice *expected, gboolean *swapped, GError **error)
{
    if (!nt_embedded_enter((NtEmbedded *)base, TRUE, error))
        return FALSE;
    g_autoptr(NtEmbeddedUser) store = (NtEmbedded *)base;
    g_autoptr(GString) key = g_string_new(NULL);
    nt_put_slice(key, cell->row);
    nt_put_slice(key, cell->qualifier);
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
