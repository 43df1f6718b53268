#include "lib/dispute/comparison.h"

#include "lib/write/image.h"
#include "lib/write/sighting.h"

enum {
    DIFFERENCES_MAX = 2,
    IMAGE_BYTES_MAX = 4 * 1024 * 1024,
};

/* The edit distance, in which an unread character stands for any. */
static guint count_differences(const NtSerial *serial, const NtSerial *capture)
{
    guint costs[NT_SERIAL_MAX + 1];
    for (guint j = 0; j <= NT_SERIAL_MAX; j++)
        costs[j] = j;
    for (guint i = 0; i < serial->len; i++) {
        guint diagonal = costs[0]++;
        for (guint j = 1; j <= capture->len; j++) {
            guint8 read = capture->chars[j - 1];
            guint replaced = diagonal + (read != serial->chars[i] && read != NT_SERIAL_UNREAD);
            diagonal = costs[j];
            costs[j] = MIN(replaced, MIN(costs[j], costs[j - 1]) + 1);
        }
    }
    return costs[capture->len];
}

NtMatch nt_disputed_match(const NtDisputed *note, const NtSerial *capture)
{
    guint unread = nt_serial_unread(capture);
    if (unread == capture->len)
        return NT_MATCH_NONE;
    guint differences = count_differences(&note->serial, capture);
    if (differences == 0)
        return unread ? NT_MATCH_POSSIBLE : NT_MATCH_EXACT;
    /* With more unread, nearly any capture would be near. */
    return differences <= DIFFERENCES_MAX && unread <= NT_SERIAL_UNREAD_INDEXED_MAX ? NT_MATCH_NEAR
                                                                                    : NT_MATCH_NONE;
}

static gboolean disagree(NtSlice given, NtSlice recorded)
{
    return given.len && recorded.len && !nt_slice_equal(given, recorded);
}

gboolean nt_disputed_differs(const NtDisputed *note, const NtRecord *record)
{
    return disagree(note->currency, record->text[NT_TEXT_CURRENCY]) ||
           disagree(note->value, record->text[NT_TEXT_VALUE]);
}

json_t *nt_time_json(GTimeZone *zone, gint64 time_ms)
{
    char text[NT_TIME_TEXT_BYTES];
    nt_time_format(time_ms, nt_time_zone_offset_minutes(zone, time_ms), text);
    return json_string(text);
}

/* A row of JSON Lines, whose numbers may be too long for an integer. */
static json_t *parse_row(const GString *row)
{
    json_t *object = json_loadb(row->str, row->len, 0, NULL);
    return object ? object : json_loadb(row->str, row->len, JSON_DECODE_INT_AS_REAL, NULL);
}

static gboolean add_image(NtDisputed *note, const NtEntry *entry, json_t *exhibit, GError **error)
{
    g_autoptr(GString) stored = g_string_new(NULL), picture = g_string_new(NULL);
    NtImageFormat format;
    if (!nt_entry_read_image(note->tables, &entry->chunk, entry->index, stored, &format, error))
        return FALSE;
    const char *type = nt_image_put(picture, nt_slice_of_buffer(stored), format, NULL);
    note->image_bytes += picture->len;
    if (!type || note->image_bytes > IMAGE_BYTES_MAX) {
        json_object_set_new(exhibit, "image_left_out", json_true());
        return TRUE;
    }
    g_autofree char *encoded = g_base64_encode((const guchar *)picture->str, picture->len);
    json_object_set_new(exhibit, "image", json_sprintf("data:%s;base64,%s", type, encoded));
    return TRUE;
}

gboolean nt_disputed_exhibit(NtDisputed *note, const NtEntry *entry, json_t *list, GError **error)
{
    NtRecord record = entry->record;
    nt_atlas_resolve(note->atlas, &record);
    g_autoptr(GString) row = g_string_new(NULL);
    NtRows rows = nt_rows_start(row, NT_FORMAT_JSON, nt_sighting_columns);
    nt_rows_sighting(&rows, &record, nt_disputed_match(note, &record.serial),
                     nt_disputed_differs(note, &record) ? "a different note" : NULL);
    json_t *exhibit = parse_row(row);
    json_object_set_new(exhibit, "received", nt_time_json(note->zone, record.received_ms));
    json_object_set_new(exhibit, "image", json_null());
    json_array_append_new(list, exhibit);
    return !record.image_format || add_image(note, entry, exhibit, error);
}

const char *const nt_withdrawal_columns[] = {
    "reference", "time",  "device", "branch", "transaction", "account", "direction", "currency",
    "amount",    "total", "notes",  "unread", "kept_back",   "remark",  NULL};

static const char *remark_on(const NtWithdrawal *withdrawal, gboolean is_certain)
{
    if (!is_certain)
        return "its card or amount is not on record";
    if (withdrawal->head.time_ms == NT_TIME_UNKNOWN)
        return "no valid date: this is the time received";
    if (withdrawal->notes == withdrawal->wholly_unread && !withdrawal->kept_back)
        return "no serials";
    return withdrawal->sum_is_known && withdrawal->sum < withdrawal->booked
               ? "fewer notes than booked"
               : NULL;
}

void nt_rows_withdrawal(NtRows *rows, const NtWithdrawal *withdrawal, gboolean is_certain)
{
    const NtSlice *text = withdrawal->head.text;
    nt_rows_string(rows, withdrawal->reference);
    nt_rows_time(rows, withdrawal->first_ms, withdrawal->head.offset_minutes);
    nt_rows_text(rows, text[NT_TEXT_DEVICE]);
    nt_rows_text(rows, text[NT_TEXT_BRANCH]);
    nt_rows_text(rows, text[NT_TEXT_TRANSACTION]);
    nt_rows_text(rows, text[NT_TEXT_ACCOUNT]);
    nt_rows_string(rows, withdrawal->has_direction ? "out" : "unknown");
    nt_rows_text(rows, text[NT_TEXT_CURRENCY]);
    nt_rows_decimal(rows, text[NT_TEXT_AMOUNT]);
    char total[G_ASCII_DTOSTR_BUF_SIZE] = "";
    if (withdrawal->sum_is_known && withdrawal->notes)
        g_ascii_formatd(total, sizeof total, "%.15g",
                        (double)(withdrawal->sum + withdrawal->repeated_sum) / NT_MONEY_SCALE);
    nt_rows_decimal(rows, nt_slice_of_text(total));
    nt_rows_int(rows, withdrawal->notes);
    nt_rows_int(rows, withdrawal->unread);
    nt_rows_int(rows, withdrawal->kept_back);
    nt_rows_string(rows, remark_on(withdrawal, is_certain));
}

json_t *nt_withdrawal_json(const NtWithdrawal *withdrawal, gboolean is_certain)
{
    g_autoptr(GString) row = g_string_new(NULL);
    NtRows rows = nt_rows_start(row, NT_FORMAT_JSON, nt_withdrawal_columns);
    nt_rows_withdrawal(&rows, withdrawal, is_certain);
    return parse_row(row);
}
