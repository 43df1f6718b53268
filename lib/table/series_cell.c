#include "lib/table/series_cell.h"

#include "lib/table/hours.h"

NtSeriesRow nt_series_row(const guint8 *place)
{
    NtSeriesRow row = {0};
    memcpy(row.bytes, place, NT_JOURNAL_PLACE_BYTES - 1);
    return row;
}

NtJournalRow nt_series_place(const NtCell *cell)
{
    NtJournalRow place = {0};
    memcpy(place.bytes, cell->row.data, NT_JOURNAL_PLACE_BYTES - 1);
    place.bytes[NT_JOURNAL_PLACE_BYTES - 1] = cell->qualifier.len ? cell->qualifier.data[0] : 0;
    return place;
}

static guint64 saturating_sum(guint64 a, guint64 b)
{
    return a + b < a ? G_MAXUINT64 : a + b;
}

void nt_counts_add(NtCounts *sum, const NtCounts *more)
{
    sum->notes += more->notes;
    sum->value = saturating_sum(sum->value, more->value);
    sum->suspect += more->suspect;
    sum->unread += more->unread;
}

static guint64 scaled_value(NtSlice decimal)
{
    guint64 value = 0, unit = NT_VALUE_SCALE;
    gsize at = 0;
    for (; at < decimal.len && decimal.data[at] != '.'; at++)
        value =
            value > G_MAXUINT64 / 20 ? G_MAXUINT64 : value * 10 + (decimal.data[at] - '0') * unit;
    for (at++; at < decimal.len; at++)
        value = saturating_sum(value, (decimal.data[at] - '0') * (unit /= 10));
    return value;
}

typedef struct {
    GString *value;
    guint32 records;
} Counting;

static void put_quarters(GString *value, GArray *quarters)
{
    for (guint i = 0; i < quarters->len; i++) {
        const NtQuarter *quarter = &g_array_index(quarters, NtQuarter, i);
        const NtCounts *counts = &quarter->counts;
        nt_put_varint(value, (guint64)quarter->start_ms / NT_QUARTER_MS);
        nt_put_sized(value, quarter->branch);
        nt_put_sized(value, quarter->currency);
        const guint64 numbers[] = {counts->notes, counts->value, counts->suspect, counts->unread};
        for (guint j = 0; j < G_N_ELEMENTS(numbers); j++)
            nt_put_varint(value, numbers[j]);
    }
    g_array_set_size(quarters, 0);
}

/* The entries are in order of time, so only the current quarter's sums are open. */
static void count_note(GString *value, GArray *open, const NtRecord *record)
{
    enum {
        OPEN_MAX = 64
    };
    NtQuarter note = {
        .branch = record->text[NT_TEXT_BRANCH],
        .currency = record->text[NT_TEXT_CURRENCY],
        .start_ms = nt_record_time(record) / NT_QUARTER_MS * NT_QUARTER_MS,
        .counts = {1, scaled_value(record->text[NT_TEXT_VALUE]),
                   record->verdict == NT_VERDICT_SUSPECT ||
                       record->verdict == NT_VERDICT_COUNTERFEIT,
                   nt_serial_unread(&record->serial) > 0},
    };
    if (open->len == OPEN_MAX ||
        (open->len && g_array_index(open, NtQuarter, 0).start_ms != note.start_ms))
        put_quarters(value, open);
    for (guint i = 0; i < open->len; i++) {
        NtQuarter *quarter = &g_array_index(open, NtQuarter, i);
        if (nt_slice_equal(quarter->branch, note.branch) &&
            nt_slice_equal(quarter->currency, note.currency)) {
            nt_counts_add(&quarter->counts, &note.counts);
            return;
        }
    }
    g_array_append_val(open, note);
}

static gboolean count_hour(GArray *entries, gint32 hour G_GNUC_UNUSED, gpointer user_data,
                           GError **error G_GNUC_UNUSED)
{
    Counting *counting = user_data;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(NtQuarter));
    for (guint i = 0; i < entries->len; i++)
        if (g_array_index(entries, NtEntry, i).record.serial.len)
            count_note(counting->value, open, &g_array_index(entries, NtEntry, i).record);
    put_quarters(counting->value, open);
    counting->records = entries->len;
    return TRUE;
}

gboolean nt_series_count(NtTables *tables, const guint8 *place, GString *value, guint32 *records,
                         GError **error)
{
    Counting counting = {g_string_truncate(value, 0), 0};
    gboolean ok = nt_hours_read_place(tables, place, count_hour, &counting, error);
    *records = counting.records;
    return ok;
}

gboolean nt_series_take(NtCursor *value, NtQuarter *quarter)
{
    quarter->start_ms = (gint64)(nt_take_varint(value) * NT_QUARTER_MS);
    quarter->branch = nt_take_sized(value);
    quarter->currency = nt_take_sized(value);
    quarter->counts.notes = nt_take_varint(value);
    quarter->counts.value = nt_take_varint(value);
    quarter->counts.suspect = nt_take_varint(value);
    quarter->counts.unread = nt_take_varint(value);
    return !value->failed;
}
