#include "lib/write/rows.h"

#include "lib/base/error.h"
#include "lib/base/json.h"
#include "lib/note/short_text.h"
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

static void open_json_cell(NtRows *rows)
{
    nt_put(rows->out, rows->column ? ",\"" : "{\"", 2);
    nt_put_slice(rows->out, nt_slice_of_text(rows->columns[rows->column]));
    nt_put(rows->out, "\":", 2);
}

static inline void close_cell(NtRows *rows)
{
    gboolean is_last = rows->columns[++rows->column] == NULL;
    if (rows->format == NT_FORMAT_CSV)
        nt_put_byte(rows->out, is_last ? '\n' : ',');
    else if (is_last && rows->format != NT_FORMAT_PACKED)
        nt_put(rows->out, "}\n", 2);
    if (is_last) {
        rows->column = 0;
        rows->count++;
    }
}

enum {
    SPECIAL = 1, /* needs quoting in CSV, whatever the separator, or an escape in JSON */
    FORMULA = 2, /* starts one */
};

#define EIGHT_SPECIALS SPECIAL, SPECIAL, SPECIAL, SPECIAL, SPECIAL, SPECIAL, SPECIAL, SPECIAL

static const guint8 traits[256] = {
    EIGHT_SPECIALS,  EIGHT_SPECIALS,   EIGHT_SPECIALS,  EIGHT_SPECIALS, /* the controls */
    ['"'] = SPECIAL, ['\\'] = SPECIAL, [','] = SPECIAL, [';'] = SPECIAL,
    ['='] = FORMULA, ['+'] = FORMULA,  ['-'] = FORMULA, ['@'] = FORMULA,
};

static inline gboolean is_plain(NtSlice text)
{
    guint found = 0;
    for (gsize i = 0; i < text.len; i++)
        found |= traits[text.data[i]];
    return !(found & SPECIAL);
}

static void put_csv_text(GString *out, NtSlice text)
{
    gboolean is_formula =
        traits[text.data[0]] == FORMULA || text.data[0] == '\t' || text.data[0] == '\r';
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
    if (rows->format == NT_FORMAT_PACKED) {
        nt_put_varint(rows->out, decimal.len << 1 | 1);
    } else if (rows->format != NT_FORMAT_CSV) {
        open_json_cell(rows);
        decimal = decimal.len ? decimal : nt_slice_of_text("null");
    }
    nt_put_slice(rows->out, decimal);
    close_cell(rows);
}

void nt_rows_text(NtRows *rows, NtSlice text)
{
    if (rows->format == NT_FORMAT_CSV) {
        if (text.len)
            put_csv_text(rows->out, text);
    } else if (rows->format == NT_FORMAT_PACKED) {
        nt_put_varint(rows->out, text.len << 1);
        nt_put_slice(rows->out, text);
    } else {
        open_json_cell(rows);
        if (text.len)
            put_json_text(rows->out, text);
        else
            nt_put(rows->out, "null", 4);
    }
    close_cell(rows);
}

typedef guint8 Sixteen __attribute__((vector_size(16)));

/* As is_plain(), but it reads up to 15 bytes more. */
static gboolean is_plain_padded(const guint8 *text, const guint8 *end)
{
    Sixteen bytes, found = {0};
    for (; text < end; text += sizeof bytes) {
        memcpy(&bytes, text, sizeof bytes);
        found |= (Sixteen)((bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == ',') |
                           (bytes == ';'));
    }
    guint64 halves[2];
    memcpy(halves, &found, sizeof halves);
    return (halves[0] | halves[1]) == 0;
}

/* Most CSV cells are plain, so all are copied as they are and then checked together. */
static gboolean put_plain_csv(NtRows *rows, const NtSlice *cells, guint count, guint32 decimals)
{
    GString *out = rows->out;
    gsize before = out->len, room = count + sizeof(Sixteen);
    for (guint i = 0; i < count; i++)
        room += cells[i].len;
    if (before + room >= out->allocated_len)
        g_string_set_size(out, before + room);
    guint8 *start = (guint8 *)out->str + before, *at = start;
    guint found = 0;
    for (guint i = 0; i < count; i++) {
        if (cells[i].len && !(decimals >> i & 1))
            found |= traits[cells[i].data[0]];
        at = nt_short_copy(at, cells[i]);
        *at++ = ' ';
    }
    memset(at, ' ', sizeof(Sixteen));
    if (found || !is_plain_padded(start, at)) {
        g_string_truncate(out, before);
        *start = '\0';
        return FALSE;
    }
    for (guint i = 0; i + 1 < count; start += cells[i++].len + 1)
        start[cells[i].len] = ',';
    out->len = (gsize)((char *)at - out->str) - 1;
    rows->column += count - 1;
    close_cell(rows);
    return TRUE;
}

void nt_rows_cells(NtRows *rows, const NtSlice *cells, guint count, guint32 decimals)
{
    if (rows->format == NT_FORMAT_CSV && put_plain_csv(rows, cells, count, decimals))
        return;
    for (guint i = 0; i < count; i++)
        (decimals >> i & 1 ? nt_rows_decimal : nt_rows_text)(rows, cells[i]);
}

/* printf() would cost as much as the rest of a row. */
void nt_rows_int(NtRows *rows, gint64 value)
{
    char text[24], *end = text + sizeof text, *at = end;
    for (guint64 rest = value < 0 ? -(guint64)value : (guint64)value; rest || at == end; rest /= 10)
        *--at = (char)('0' + rest % 10);
    if (value < 0)
        *--at = '-';
    nt_rows_decimal(rows, nt_slice(at, (gsize)(end - at)));
}

void nt_rows_unpack(NtRows *rows, NtSlice packed)
{
    for (NtCursor in = nt_cursor(packed); in.left && !in.failed;) {
        gboolean is_decimal;
        NtSlice cell = nt_packed_cell_take(&in, &is_decimal);
        (is_decimal ? nt_rows_decimal : nt_rows_text)(rows, cell);
    }
}

void nt_rows_time(NtRows *rows, gint64 time_ms, int offset_minutes)
{
    char text[NT_TIME_TEXT_BYTES];
    nt_rows_text(rows, nt_slice(text, nt_time_format(time_ms, offset_minutes, text)));
}
