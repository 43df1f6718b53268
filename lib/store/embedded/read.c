#include "lib/store/embedded/sets/read.h"
#include "lib/store/embedded/shelf.h"

typedef struct {
    NtEmbedded *store;
    rocksdb_iterator_t *iterator;
    gsize row_bytes;
    NtCell cell;
} Reading;

static Reading start_reading(NtStore *base, NtFamily family, gboolean by_row)
{
    NtEmbedded *store = (NtEmbedded *)base;
    return (Reading){
        .store = store,
        .iterator = rocksdb_create_iterator_cf(store->db, by_row ? store->by_row : store->in_order,
                                               store->families[family]),
        .row_bytes = nt_families[family].row_bytes,
    };
}

static gboolean load_cell(Reading *reading)
{
    if (!rocksdb_iter_valid(reading->iterator))
        return FALSE;
    gsize key_len, value_len;
    const char *key = rocksdb_iter_key(reading->iterator, &key_len);
    const char *value = rocksdb_iter_value(reading->iterator, &value_len);
    reading->cell = (NtCell){nt_slice(key, reading->row_bytes),
                             nt_slice(key + reading->row_bytes, key_len - reading->row_bytes),
                             nt_slice(value, value_len)};
    return TRUE;
}

/* A seek clears the iterator's fault, so this comes before each. */
static gboolean check_reading(const Reading *reading, GError **error)
{
    char *fault = NULL;
    rocksdb_iter_get_error(reading->iterator, &fault);
    return nt_embedded_check(reading->store, fault, error);
}

static gboolean finish_reading(Reading *reading, GError **error)
{
    gboolean ok = check_reading(reading, error);
    rocksdb_iter_destroy(reading->iterator);
    nt_embedded_leave(reading->store);
    return ok;
}

/* FALSE if the callback has had enough. */
static gboolean read_row(Reading *reading, NtSlice from_key, NtCellFunc found, gpointer user_data)
{
    rocksdb_iter_seek(reading->iterator, (const char *)from_key.data, from_key.len);
    for (; load_cell(reading); rocksdb_iter_next(reading->iterator))
        if (!found(&reading->cell, user_data))
            return FALSE;
    return TRUE;
}

/* The sets outlive the database, so reading them does not hold it open. */
static GPtrArray *sets_of(NtStore *base, NtFamily family, GError **error)
{
    if (!nt_embedded_enter((NtEmbedded *)base, FALSE, error))
        return NULL;
    g_autoptr(NtEmbeddedUser) store = (NtEmbedded *)base;
    return nt_shelf_sets(store, family, error);
}

gboolean nt_embedded_get(NtStore *base, NtFamily family, const guint8 *rows, gsize count,
                         NtCellFunc found, gpointer user_data, GError **error)
{
    if (nt_families[family].is_set) {
        g_autoptr(GPtrArray) sets = sets_of(base, family, error);
        return sets && nt_cell_sets_get(sets, rows, count, (NtSlice){0}, found, user_data, error);
    }
    if (!nt_embedded_enter((NtEmbedded *)base, FALSE, error))
        return FALSE;
    Reading reading = start_reading(base, family, TRUE);
    for (gsize i = 0; i < count; i++) {
        NtSlice row = nt_slice(rows + i * reading.row_bytes, reading.row_bytes);
        if (!read_row(&reading, row, found, user_data) || !check_reading(&reading, NULL))
            break;
    }
    return finish_reading(&reading, error);
}

gboolean nt_embedded_get_from(NtStore *base, NtFamily family, const guint8 *row, NtSlice qualifier,
                              NtCellFunc found, gpointer user_data, GError **error)
{
    if (nt_families[family].is_set) {
        g_autoptr(GPtrArray) sets = sets_of(base, family, error);
        return sets && nt_cell_sets_get(sets, row, 1, qualifier, found, user_data, error);
    }
    if (!nt_embedded_enter((NtEmbedded *)base, FALSE, error))
        return FALSE;
    Reading reading = start_reading(base, family, TRUE);
    g_autoptr(GString) key = g_string_new_len((const char *)row, (gssize)reading.row_bytes);
    nt_put_slice(key, qualifier);
    read_row(&reading, nt_slice_of_buffer(key), found, user_data);
    return finish_reading(&reading, error);
}

gboolean nt_embedded_scan_keys(NtEmbedded *store, NtFamily family, const NtScan *scan,
                               NtCellFunc found, gpointer user_data, GError **error)
{
    if (!nt_embedded_enter(store, FALSE, error))
        return FALSE;
    Reading reading = start_reading(&store->base, family, FALSE);
    rocksdb_iter_seek(reading.iterator, scan->start.len ? (const char *)scan->start.data : "",
                      scan->start.len);
    while (load_cell(&reading) &&
           (scan->stop.len == 0 || nt_slice_compare(reading.cell.row, scan->stop) < 0) &&
           found(&reading.cell, user_data))
        rocksdb_iter_next(reading.iterator);
    return finish_reading(&reading, error);
}

gboolean nt_embedded_scan(NtStore *base, NtFamily family, const NtScan *scan, NtCellFunc found,
                          gpointer user_data, GError **error)
{
    if (!nt_families[family].is_set)
        return nt_embedded_scan_keys((NtEmbedded *)base, family, scan, found, user_data, error);
    g_autoptr(GPtrArray) sets = sets_of(base, family, error);
    return sets && nt_cell_sets_scan(sets, scan, found, user_data, error);
}

gboolean nt_embedded_alphabet(NtStore *base, NtFamily family, NtRowAlphabet *alphabet)
{
    g_autoptr(GPtrArray) sets = sets_of(base, family, NULL);
    *alphabet = (NtRowAlphabet){0};
    for (guint i = 0; sets && i < sets->len; i++)
        nt_cell_set_add_alphabet(sets->pdata[i], alphabet);
    return sets != NULL;
}
