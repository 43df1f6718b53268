#include "lib/store/embedded_private.h"

/* A seek visits every sorted file, so a skip scan first tries this many steps. */
enum {
    STEPS_BEFORE_SEEK = 8
};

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

gboolean nt_embedded_get(NtStore *base, NtFamily family, const guint8 *rows, gsize count,
                         NtCellFunc found, gpointer user_data, GError **error)
{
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
    if (!nt_embedded_enter((NtEmbedded *)base, FALSE, error))
        return FALSE;
    Reading reading = start_reading(base, family, TRUE);
    g_autoptr(GString) key = g_string_new_len((const char *)row, (gssize)reading.row_bytes);
    nt_put_slice(key, qualifier);
    read_row(&reading, nt_slice_of_buffer(key), found, user_data);
    return finish_reading(&reading, error);
}

static guint first_mismatch(const NtRowPattern *pattern, const guint8 *row)
{
    guint at = 0;
    while (at < NT_NOTE_ROW_BYTES && (pattern->any[at] || pattern->row[at] == row[at]))
        at++;
    return at;
}

/* The first match after `row`, which differs from the pattern at `at`. FALSE if there is none. */
static gboolean next_match(const NtRowPattern *pattern, const guint8 *row, guint at, guint8 *next)
{
    memcpy(next, row, NT_NOTE_ROW_BYTES);
    if (row[at] > pattern->row[at]) {
        while (at > 0 && (!pattern->any[at - 1] || row[at - 1] == 0xFF))
            at--;
        if (at == 0)
            return FALSE;
        next[at - 1]++;
    }
    for (; at < NT_NOTE_ROW_BYTES; at++)
        next[at] = pattern->any[at] ? 0 : pattern->row[at];
    return TRUE;
}

gboolean nt_embedded_scan(NtStore *base, NtFamily family, const NtScan *scan, NtCellFunc found,
                          gpointer user_data, GError **error)
{
    if (!nt_embedded_enter((NtEmbedded *)base, FALSE, error))
        return FALSE;
    Reading reading = start_reading(base, family, FALSE);
    rocksdb_iter_seek(reading.iterator, scan->start.len ? (const char *)scan->start.data : "",
                      scan->start.len);
    for (guint steps = 0; load_cell(&reading);) {
        NtSlice row = reading.cell.row;
        if (scan->stop.len && nt_slice_compare(row, scan->stop) >= 0)
            break;
        guint mismatch =
            scan->pattern ? first_mismatch(scan->pattern, row.data) : NT_NOTE_ROW_BYTES;
        if (mismatch == NT_NOTE_ROW_BYTES) {
            if (!found(&reading.cell, user_data))
                break;
            steps = 0;
        } else if (++steps > STEPS_BEFORE_SEEK) {
            guint8 next[NT_NOTE_ROW_BYTES];
            if (!next_match(scan->pattern, row.data, mismatch, next))
                break;
            rocksdb_iter_seek(reading.iterator, (const char *)next, sizeof next);
            steps = 0;
            continue;
        }
        rocksdb_iter_next(reading.iterator);
    }
    return finish_reading(&reading, error);
}
