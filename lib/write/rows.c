#include "lib/write/rows.h"

#include "lib/base/error.h"
#include "lib/base/json.h"
#include "lib/note/timestamp.h"

#include <csv.h>

const char *const nt_format_names[] = {"table", "csv", "json", NULL};

gboolean nt_format_parse(const char *name, NtFormat *format, GError **error)
{
    for (*format = 0; nt_format_names[*format]; ++*format)
        if (g_ascii_strcasecmp(name, nt_format_names[*format]) == 0)
            return TRUE;
    return nt_fail(error, NT_ERROR_INVALID, "format \"%s\" is not one of table, csv, json", name);
}

NtRows nt_rows_start(GString *out, NtFormat format, const char *const *columns)
{
    NtRows rows = {.out = out, .format = format, .columns = columns};
    for (guint i = 0; format == NT_FORMAT_CSV && columns[i]; i++)
        nt_rows_string(&rows, columns[i]);
    rows.count = 0;
    return rows;
}

static void open_cell(NtRows *rows)
{
    if (rows->format == NT_FORMAT_CSV)
        return;
    nt_put(rows->out, rows->column ? ",\"" : "{\"", 2);
    nt_put_slice(rows->out, nt_slice_of_text(rows->columns[rows->column]));
    nt_put(rows->out, "\":", 2);
}

static void close_cell(NtRows *rows)
{
    gboolean is_last = rows->columns[++rows->column] == NULL;
    if (rows->format == NT_FORMAT_CSV)
        nt_put_byte(rows->out, is_last ? '\n' : ',');
    else if (is_last)
        nt_put(rows->out, "}\n", 2);
    if (is_last) {
        rows->column = 0;
        rows->count++;
    }
}

/* Needs no quoting in CSV, whatever the separator, and no escape in JSON. */
static gboolean is_plain(NtSlice text)
{
    guint8 special = 0;
    for (gsize i = 0; i < text.len; i++) {
        guint8 byte = text.data[i];
        special |= (byte < ' ') | (byte == '"') | (byte == '\\') | (byte == ',') | (byte == ';');
    }
    return !special;
}

static void put_csv_text(GString *out, NtSlice text)
{
    gboolean is_formula = text.data[0] && strchr("=+-@\t\r", text.data[0]);
    if (!is_formula && is_plain(text)) {
        nt_put_slice(out, text);
        return;
    }
    g_autoptr(GString) cell = g_string_new(is_formula ? "'" : "");
    nt_put_slice(cell, text);
    gsize start = out->len, len = csv_write(NULL, 0, cell->str, cell->len);
    g_string_set_size(out, start + len);
    csv_write(out->str + start, len, cell->str, cell->len);
}

static void put_json_text(GString *out, NtSlice text)
{
    if (is_plain(text)) {
        nt_put_byte(out, '"');
        nt_put_slice(out, text);
        nt_put_byte(out, '"');
        return;
    }
    g_autofree char *terminated = nt_slice_dup(text);
    g_autoptr(json_t) string = nt_json_string(terminated);
    nt_json_put(out, string);
}

void nt_rows_decimal(NtRows *rows, NtSlice decimal)
{
    open_cell(rows);
    if (decimal.len)
        nt_put_slice(rows->out, decimal);
    else if (rows->format != NT_FORMAT_CSV)
        nt_put(rows->out, "null", 4);
    close_cell(rows);
}

void nt_rows_text(NtRows *rows, NtSlice text)
{
    if (text.len == 0) {
        nt_rows_decimal(rows, text);
        return;
    }
    open_cell(rows);
    if (rows->format == NT_FORMAT_CSV)
        put_csv_text(rows->out, text);
    else
        put_json_text(rows->out, text);
    close_cell(rows);
}

void nt_rows_int(NtRows *rows, gint64 value)
{
    char text[24];
    g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, value);
    nt_rows_decimal(rows, nt_slice_of_text(text));
}

void nt_rows_time(NtRows *rows, gint64 time_ms, int offset_minutes)
{
    char text[NT_TIME_TEXT_BYTES];
    nt_rows_text(rows, nt_slice(text, nt_time_format(time_ms, offset_minutes, text)));
}
