#include "lib/read/text/splitter.h"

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

static inline void make_room(NtSplitter *splitter, gsize cells)
{
    if (G_UNLIKELY(cells > splitter->capacity)) {
        splitter->capacity = 2 * cells;
        splitter->cells = g_renew(NtSlice, splitter->cells, splitter->capacity);
    }
}

/* Cuts at every separator, eight bytes a step. The cells need no copy, and are not yet trimmed. */
static void cut(NtSplitter *splitter, NtSlice text, char separator)
{
    const guint64 ones = G_GUINT64_CONSTANT(0x0101010101010101), low = 0x7F * ones;
    make_room(splitter, text.len + 1);
    NtSlice *cell = splitter->cells;
    gsize start = 0, at = 0;
    for (guint64 word; at + sizeof word <= text.len; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        word = GUINT64_FROM_LE(word) ^ (guint8)separator * ones;
        for (guint64 found = ~(((word & low) + low) | word | low); found; found &= found - 1) {
            gsize end = at + __builtin_ctzll(found) / 8;
            *cell++ = nt_slice(text.data + start, end - start);
            start = end + 1;
        }
    }
    for (; at <= text.len; at++) {
        if (at == text.len || text.data[at] == (guint8)separator) {
            *cell++ = nt_slice(text.data + start, at - start);
            start = at + 1;
        }
    }
    splitter->count = cell - splitter->cells;
}

/* Takes the quotes off whole cells. FALSE if `text` has others, and so needs the parser. */
static gboolean unwrap_cells(NtSplitter *splitter, NtSlice text)
{
    gsize quotes = nt_count_byte(text, '"');
    for (NtSlice *cell = splitter->cells; cell < splitter->cells + splitter->count; cell++) {
        if (cell->len >= 2 && cell->data[0] == '"' && cell->data[cell->len - 1] == '"') {
            *cell = nt_slice(cell->data + 1, cell->len - 2);
            quotes -= 2;
        }
    }
    return quotes == 0;
}

static void trim_cells(NtSplitter *splitter)
{
    for (NtSlice *cell = splitter->cells, *end = cell + splitter->count; cell < end; cell++)
        if (cell->len && (cell->data[0] <= ' ' || cell->data[cell->len - 1] <= ' '))
            *cell = nt_trimmed(*cell);
}

static void on_cell(void *text, size_t len, void *user_data)
{
    NtSplitter *splitter = user_data;
    make_room(splitter, splitter->count + 1);
    splitter->cells[splitter->count++].len = len;
    nt_put(splitter->unquoted, text, len);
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
    cut(splitter, line->text, splitter->is_sheet ? '\t' : separator);
    row.lies_in_line = !splitter->is_sheet && (!memchr(line->text.data, '"', line->text.len) ||
                                               unwrap_cells(splitter, line->text));
    if (!splitter->is_sheet && !row.lies_in_line)
        split_quoted(splitter, line->text, separator, input, &row);
    trim_cells(splitter);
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
