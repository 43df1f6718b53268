#include "lib/read/rows.h"

#include <csv.h>

struct NtRows {
    struct csv_parser parser;
    NtSlice *cells;
    guint count, capacity;
    GString *unquoted; /* the cells of a row with quotes, end to end */
    gboolean complete;
};

static int is_padding(unsigned char character)
{
    return character == ' ';
}

NtRows *nt_rows_new(void)
{
    NtRows *rows = g_new0(NtRows, 1);
    csv_init(&rows->parser, 0);
    csv_set_space_func(&rows->parser, is_padding);
    csv_set_blk_size(&rows->parser, 4096);
    rows->unquoted = g_string_new(NULL);
    return rows;
}

void nt_rows_free(NtRows *rows)
{
    csv_free(&rows->parser);
    g_string_free(rows->unquoted, TRUE);
    g_free(rows->cells);
    g_free(rows);
}

static inline void add_cell(NtRows *rows, NtSlice cell)
{
    if (G_UNLIKELY(rows->count == rows->capacity)) {
        rows->capacity = MAX(32, 2 * rows->capacity);
        rows->cells = g_renew(NtSlice, rows->cells, rows->capacity);
    }
    rows->cells[rows->count++] = nt_trimmed(cell);
}

/* Most rows have no quotes, and their cells need no copy. */
static void split_plain(NtRows *rows, NtSlice text, char separator)
{
    const guint8 *at = text.data, *end = text.data + text.len;
    for (const guint8 *next; (next = memchr(at, separator, end - at)); at = next + 1)
        add_cell(rows, nt_slice(at, next - at));
    add_cell(rows, nt_slice(at, end - at));
}

static void on_cell(void *text, size_t len, void *user_data)
{
    NtRows *rows = user_data;
    add_cell(rows, nt_slice(text, len));
    nt_put_slice(rows->unquoted, rows->cells[rows->count - 1]);
}

static void on_row(int terminator G_GNUC_UNUSED, void *user_data)
{
    ((NtRows *)user_data)->complete = TRUE;
}

static gboolean feed_line(NtRows *rows, NtSlice text)
{
    return csv_parse(&rows->parser, text.data, text.len, on_cell, on_row, rows) == text.len &&
           csv_parse(&rows->parser, "\n", 1, on_cell, on_row, rows) == 1;
}

static gboolean start_row(NtRows *rows, NtSlice text, unsigned char options)
{
    csv_set_opts(&rows->parser, 0);
    csv_fini(&rows->parser, NULL, NULL, NULL);
    csv_set_opts(&rows->parser, options);
    g_string_truncate(rows->unquoted, 0);
    rows->count = 0;
    rows->complete = FALSE;
    return feed_line(rows, text);
}

/* Looks ahead for the closing quote, and takes the lines only if they make a sound row. */
static void continue_row(NtRows *rows, gsize used, NtInput *input, gboolean *ended)
{
    NtSlice ahead = nt_input_peek(input, 0);
    gsize limit = MIN(ahead.len, NT_LINE_BYTES_MAX - used), at = 0;
    for (guint lines = 1; lines < NT_ROW_LINES_MAX; lines++) {
        gsize end = at;
        while (end < limit && ahead.data[end] != '\n' && ahead.data[end] != '\r')
            end++;
        gboolean last = end == ahead.len;
        NtSlice text = nt_slice(ahead.data + at, end - at);
        if ((end == limit && !last) || nt_text_fault(text) || !feed_line(rows, text))
            return;
        at = end + !last;
        at += at < ahead.len && ahead.data[end] == '\r' && ahead.data[at] == '\n';
        if (rows->complete) {
            nt_input_skip(input, at);
            input->lines += lines;
        }
        if (rows->complete || last) {
            *ended = !last;
            return;
        }
    }
}

static void split_quoted(NtRows *rows, NtSlice text, char separator, NtInput *input, NtRow *row)
{
    csv_set_delim(&rows->parser, separator);
    if (!start_row(rows, text, CSV_STRICT))
        start_row(rows, text, 0); /* a quote inside a bare cell is just a character */
    else if (!rows->complete && input)
        continue_row(rows, text.len, input, &row->ended);
    if (!rows->complete) {
        row->fault = "a quoted cell is not closed";
        rows->count = 0;
    }
    const char *at = rows->unquoted->str;
    for (guint i = 0; i < rows->count; at += rows->cells[i++].len)
        rows->cells[i].data = (const guint8 *)at;
}

NtRow nt_rows_split(NtRows *rows, const NtLine *line, char separator, NtInput *input)
{
    NtRow row = {.fault = line->fault, .ended = line->ended};
    rows->count = 0;
    if (row.fault)
        return row;
    if (memchr(line->text.data, '"', line->text.len))
        split_quoted(rows, line->text, separator, input, &row);
    else
        split_plain(rows, line->text, separator);
    row.cells = rows->cells;
    row.count = row.filled = rows->count;
    while (row.filled && row.cells[row.filled - 1].len == 0)
        row.filled--;
    return row;
}

NtSlice nt_cell_without_text_marks(NtSlice cell)
{
    if (cell.len >= 3 && cell.data[cell.len - 1] == '"' && nt_strip_prefix(&cell, "=\""))
        cell.len--;
    else
        nt_strip_prefix(&cell, "'");
    return cell;
}

gboolean nt_cell_is_scientific(NtSlice cell)
{
    if (cell.len < 4 || !g_ascii_isdigit(cell.data[0]))
        return FALSE;
    gsize at = 1;
    gboolean point = cell.data[at] == '.' || cell.data[at] == ',';
    for (at += point; point && at < cell.len && g_ascii_isdigit(cell.data[at]); at++)
        continue;
    if (at + 1 >= cell.len || (cell.data[at] != 'E' && cell.data[at] != 'e'))
        return FALSE;
    gboolean sign = cell.data[++at] == '+';
    for (at += sign; at < cell.len && g_ascii_isdigit(cell.data[at]); at++)
        continue;
    return (sign || point) && at == cell.len;
}
