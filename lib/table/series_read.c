#include "lib/base/error.h"
#include "lib/table/series_cell.h"

/* Past this many rows, the table is scanned. */
enum {
    ROWS_LISTED_MAX = 200000
};

typedef struct {
    NtTables *tables;
    gint64 from_ms, to_ms;
    GHashTable *codes; /* of the devices that are wanted; NULL: all */
    GArray *rows;      /* NtSeriesRow; NULL: all */
    GHashTable *dirty; /* the places (GBytes) that were counted from the journal */
    NtJournalRow last; /* the place of the cell before */
    NtQuarterFunc found;
    gpointer user_data;
    GError *error;
} Reading;

static guint32 device_of(const NtJournalRow *place)
{
    return (guint32)nt_load_be(place->bytes + 1, 4);
}

/* Whether the cell is the first of a wanted hour. */
static gboolean reach_place(Reading *reading, const NtCell *cell)
{
    NtJournalRow place = nt_series_place(cell);
    gboolean is_new = memcmp(&place, &reading->last, sizeof place) != 0;
    reading->last = place;
    gint32 hour = nt_place_hour(place.bytes);
    return is_new &&
           (!reading->codes ||
            g_hash_table_contains(reading->codes, GUINT_TO_POINTER(device_of(&place)))) &&
           (hour == NT_HOUR_UNKNOWN ||
            (hour >= nt_hour_of(reading->from_ms) && hour <= nt_hour_of(reading->to_ms - 1)));
}

static gboolean give_quarters(Reading *reading, NtSlice value)
{
    NtQuarter quarter;
    if (!nt_names_text(reading->tables->names, device_of(&reading->last), &quarter.device,
                       &reading->error))
        return FALSE;
    for (NtCursor in = nt_cursor(value); in.left;) {
        if (!nt_series_take(&in, &quarter))
            return nt_fail(&reading->error, NT_ERROR_CORRUPT, "a cell of the series is damaged");
        if (quarter.start_ms >= reading->from_ms && quarter.start_ms < reading->to_ms &&
            !reading->found(&quarter, reading->user_data, &reading->error))
            return FALSE;
    }
    return TRUE;
}

static gboolean take_mark(const NtCell *cell, gpointer user_data)
{
    Reading *reading = user_data;
    if (!reach_place(reading, cell))
        return TRUE;
    g_hash_table_add(reading->dirty, g_bytes_new(&reading->last, NT_JOURNAL_PLACE_BYTES));
    g_autoptr(GString) value = g_string_new(NULL);
    guint32 records;
    return nt_series_count(reading->tables, reading->last.bytes, value, &records,
                           &reading->error) &&
           give_quarters(reading, nt_slice_of_buffer(value));
}

static gboolean take_count(const NtCell *cell, gpointer user_data)
{
    Reading *reading = user_data;
    if (!reach_place(reading, cell))
        return TRUE;
    g_autoptr(GBytes) place = g_bytes_new_static(&reading->last, NT_JOURNAL_PLACE_BYTES);
    return g_hash_table_contains(reading->dirty, place) || give_quarters(reading, cell->value);
}

static gboolean read_family(Reading *reading, NtFamily family, NtCellFunc take, GError **error)
{
    NtStore *store = reading->tables->store;
    reading->last = (NtJournalRow){0};
    gboolean read = reading->rows
                        ? nt_store_get(store, family, (const guint8 *)reading->rows->data,
                                       reading->rows->len, take, reading, error)
                        : nt_store_scan(store, family, &(NtScan){0}, take, reading, error);
    return nt_pass_on(read, reading->error, error);
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, NT_SERIES_ROW_BYTES);
}

static GArray *list_rows(GHashTable *codes, gint32 first_hour, gint32 last_hour)
{
    gint32 first = first_hour / NT_SERIES_ROW_HOURS, last = last_hour / NT_SERIES_ROW_HOURS;
    if ((gint64)(last - first + 2) * g_hash_table_size(codes) > ROWS_LISTED_MAX)
        return NULL;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(NtSeriesRow));
    GHashTableIter each;
    gpointer code;
    for (g_hash_table_iter_init(&each, codes); g_hash_table_iter_next(&each, &code, NULL);) {
        for (gint32 span = first - 1; span <= last; span++) {
            gint32 hour = span < first ? NT_HOUR_UNKNOWN : span * NT_SERIES_ROW_HOURS;
            NtJournalRow place = nt_journal_place(GPOINTER_TO_UINT(code), hour);
            NtSeriesRow row = nt_series_row(place.bytes);
            g_array_append_val(rows, row);
        }
    }
    g_array_sort(rows, compare_rows);
    return rows;
}

gboolean nt_series_read(NtTables *tables, const GArray *devices, gint64 from_ms, gint64 to_ms,
                        NtQuarterFunc found, gpointer user_data, GError **error)
{
    if (!nt_names_refresh(tables->names, error))
        return FALSE;
    g_autoptr(GArray) all = devices ? NULL : nt_names_list(tables->names, NT_NAME_DEVICE);
    const GArray *ids = devices ? devices : all;
    g_autoptr(GHashTable) codes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < ids->len; i++)
        g_hash_table_add(codes, GUINT_TO_POINTER(nt_names_code(tables->names, NT_NAME_DEVICE,
                                                               g_array_index(ids, NtSlice, i))));

    g_autoptr(GArray) rows = list_rows(codes, nt_hour_of(from_ms), nt_hour_of(to_ms - 1));
    g_autoptr(GHashTable) dirty =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Reading reading = {tables, from_ms, to_ms,          devices ? codes : NULL,
                       rows,   dirty,   .found = found, .user_data = user_data};
    /* Marks first: a recount writes its count before it drops its marks. */
    return read_family(&reading, NT_FAMILY_DIRTY_HOURS, take_mark, error) &&
           read_family(&reading, NT_FAMILY_SERIES, take_count, error);
}
