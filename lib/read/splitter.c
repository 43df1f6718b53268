#include "lib/read/splitter.h"

#include <csv.h>

struct NtSplitter {
    struct csv_parser parser;
    NtSlice *cells;
    guint count, capacity;
    GString *unquoted; /* the cells of a row with quotes, end to end */
    gboolean complete, is_sheet;
};

static int is_padding(unsigned char character)
{
    return character == ' ';
}

NtSplitter *nt_splitter_new(void)
{
    NtSplitter *splitter = g_new0(NtSplitter, 1);
    csv_init(&splitter->parser, 0);
    csv_set_space_func(&splitter->parser, is_padding);
    csv_set_blk_size(&splitter->parser, 4096);
    splitter->unquoted = g_string_new(NULL);
    return splitter;
}

void nt_splitter_free(NtSplitter *splitter)
{
    csv_free(&splitter->parser);
    g_string_free(splitter->unquoted, TRUE);
    g_free(splitter->cells);
    g_free(splitter);
}

void nt_splitter_expect_sheet(NtSplitter *splitter)
{
    splitter->is_sheet = TRUE;
}

/* A line end or a terminator follows every row of a sheet, so the marks can be looked for. */
NtCellKind nt_splitter_cell_kind(const NtSplitter *splitter, NtSlice cell)
{
    if (!splitter->is_sheet || cell.len == 0 || cell.data[cell.len] != NT_SHEET_NUMBER[0])
        return NT_CELL_TEXT;
    return cell.data[cell.len + 1] == NT_SHEET_NO_VALUE[1] ? NT_CELL_NO_VALUE : NT_CELL_NUMBER;
}

static inline void add_cell(NtSplitter *splitter, NtSlice cell)
{
    if (G_UNLIKELY(splitter->count == splitter->capacity)) {
        splitter->capacity = MAX(32, 2 * splitter->capacity);
        splitter->cells = g_renew(NtSlice, splitter->cells, splitter->capacity);
    }
    splitter->cells[splitter->count++] = nt_trimmed(cell);
}

/* Most rows have no quotes, and their cells need no copy. */
static void split_plain(NtSplitter *splitter, NtSlice text, char separator)
{
    const guint8 *at = text.data, *end = text.data + text.len;
    for (const guint8 *next; (next = memchr(at, separator, end - at)); at = next + 1)
        add_cell(splitter, nt_slice(at, next - at));
    add_cell(splitter, nt_slice(at, end - at));
}

static void on_cell(void *text, size_t len, void *user_data)
{
    NtSplitter *splitter = user_data;
    add_cell(splitter, nt_slice(text, len));
    nt_put_slice(splitter->unquoted, splitter->cells[splitter->count - 1]);
}

static void on_row(int terminator G_GNUC_UNUSED, void *user_data)
{
    ((NtSplitter *)user_data)->complete = TRUE;
}

static gboolean feed_line(NtSplitter *splitter, NtSlice text)
{
    return csv_parse(&splitter->parser, text.data, text.len, on_cell, on_row, splitter) ==
               text.len &&
           csv_parse(&splitter->parser, "\n", 1, on_cell, on_row, splitter) == 1;
}

static gboolean start_row(NtSplitter *splitter, NtSlice text, unsigned char options)
{
    csv_set_opts(&splitter->parser, 0);
    csv_fini(&splitter->parser, NULL, NULL, NULL);
    csv_set_opts(&splitter->parser, options);
    g_string_truncate(splitter->unquoted, 0);
    splitter->count = 0;
    splitter->complete = FALSE;
    return feed_line(splitter, text);
}

/* Looks ahead for the closing quote, and takes the lines only if they make a sound row. */
static void continue_row(NtSplitter *splitter, gsize used, NtInput *input, gboolean *ended)
{
    NtSlice ahead = nt_input_peek(input, 0);
    gsize limit = MIN(ahead.len, NT_LINE_BYTES_MAX - used), at = 0;
    for (guint lines = 1; lines < NT_ROW_LINES_MAX; lines++) {
        gsize end = at;
        while (end < limit && ahead.data[end] != '\n' && ahead.data[end] != '\r')
            end++;
        gboolean last = end == ahead.len;
        NtSlice text = nt_slice(ahead.data + at, end - at);
        if ((end == limit && !last) || nt_text_fault(text) || !feed_line(splitter, text))
            return;
        at = end + !last;
        at += at < ahead.len && ahead.data[end] == '\r' && ahead.data[at] == '\n';
        if (splitter->complete) {
            nt_input_skip(input, at);
            input->lines += lines;
        }
        if (splitter->complete || last) {
            *ended = !last;
            return;
        }
    }
}

static void split_quoted(NtSplitter *splitter, NtSlice text, char separator, NtInput *input,
                         NtRow *row)
{
    csv_set_delim(&splitter->parser, separator);
    if (!start_row(splitter, text, CSV_STRICT))
        start_row(splitter, text, 0); /* a quote inside a bare cell is just a character */
    else if (!splitter->complete && input)
        continue_row(splitter, text.len, input, &row->ended);
    if (!splitter->complete) {
        row->fault = "a quoted cell is not closed";
        splitter->count = 0;
    }
    const char *at = splitter->unquoted->str;
    for (guint i = 0; i < splitter->count; at += splitter->cells[i++].len)
        splitter->cells[i].data = (const guint8 *)at;
}

NtRow nt_splitter_split(NtSplitter *splitter, const NtLine *line, char separator, NtInput *input)
{
    NtRow row = {.fault = line->fault, .ended = line->ended};
    splitter->count = 0;
    if (row.fault)
        return row;
    if (splitter->is_sheet)
        split_plain(splitter, line->text, '\t');
    else if (memchr(line->text.data, '"', line->text.len))
        split_quoted(splitter, line->text, separator, input, &row);
    else
        split_plain(splitter, line->text, separator);
    row.cells = splitter->cells;
    row.count = row.filled = splitter->count;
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
    /* 5E-01 is a half, but 5E-123456 a serial with a dash. */
    gboolean sign = cell.data[++at] == '+' || (cell.data[at] == '-' && cell.len - at <= 3);
    for (at += sign; at < cell.len && g_ascii_isdigit(cell.data[at]); at++)
        continue;
    return (sign || point) && at == cell.len;
}
