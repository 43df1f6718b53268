#include "lib/read/sheet/sheet.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/read/text/likeness.h"
#include "lib/read/text/splitter.h"

enum {
    COLUMNS_MAX = 16384,
    ROWS_MAX = 16 * 1024 * 1024,
    MERGES_MAX = 250000,
    ENTRY_BYTES_MAX = 32,
    /* So many rows with something like a serial, or one row in so many, are no accident. */
    SERIAL_ROWS = 5,
};

/* Cells merged downwards store their value in the first row alone, but show it in all. */
typedef struct {
    guint32 row, column, last_row;
} Merge;

typedef struct {
    guint32 last_row;
    char *text;
} Carried;

typedef struct {
    NtSheetContext *context;
    FILE *lines;
    GString *line;
    guint32 row, rows_written, column, columns_written;
    NtRuns value;
    char type[sizeof "inlineStr"];
    guint64 style;
    gboolean has_formula, row_has_serial;
    guint32 filled_rows, serial_rows;
    GArray *merges;
    Carried *carried; /* by column; NULL until the merges, which follow the cells, are known */
    guint32 next_merge, carried_columns;
} Writer;

/* Takes "B7". Both count from 1. */
static const char *take_reference(const char *text, guint32 *column, guint32 *row)
{
    for (*column = 0; g_ascii_isalpha(*text) && *column <= COLUMNS_MAX; text++)
        *column = *column * 26 + g_ascii_toupper(*text) - 'A' + 1;
    for (*row = 0; g_ascii_isdigit(*text) && *row <= ROWS_MAX; text++)
        *row = *row * 10 + *text - '0';
    return text;
}

static gboolean note_merge(Writer *writer, const char *range, GError **error)
{
    Merge merge;
    guint32 last_column;
    range = take_reference(range ? range : "", &merge.column, &merge.row);
    take_reference(range + (*range == ':'), &last_column, &merge.last_row);
    if (!writer->carried && merge.last_row > merge.row && merge.column &&
        merge.column <= COLUMNS_MAX)
        g_array_append_val(writer->merges, merge);
    return writer->merges->len <= MERGES_MAX ||
           nt_fail(error, NT_ERROR_TOO_LARGE, "it has more than %d merged cells", MERGES_MAX);
}

static int compare_merges(gconstpointer a, gconstpointer b)
{
    const Merge *one = a, *other = b;
    return one->row != other->row ? (int)one->row - (int)other->row
                                  : (int)one->column - (int)other->column;
}

static void start_carrying(Writer *writer, const char *text)
{
    Merge here = {writer->row, writer->column, 0};
    for (; writer->next_merge < writer->merges->len; writer->next_merge++) {
        const Merge *merge = &g_array_index(writer->merges, Merge, writer->next_merge);
        if (compare_merges(merge, &here) > 0)
            break;
        if (compare_merges(merge, &here) < 0 || writer->line->len > NT_LINE_BYTES_MAX)
            continue;
        g_free(writer->carried[here.column].text);
        /* No field is so long, and so no cut text is taken for one. */
        writer->carried[here.column] = (Carried){
            merge->last_row, g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), 256))};
        writer->carried_columns = MAX(writer->carried_columns, here.column);
    }
}

static void put_cell(Writer *writer, guint32 column, NtSlice text)
{
    if (writer->line->len > NT_LINE_BYTES_MAX)
        return;
    for (guint32 at = MAX(writer->columns_written, 1); at < column; at++)
        nt_put_byte(writer->line, '\t');
    nt_put_slice(writer->line, text);
    writer->columns_written = column;
}

static void put_carried(Writer *writer, guint32 before)
{
    for (guint32 i = writer->columns_written + 1; i < before && i <= writer->carried_columns; i++) {
        writer->context->room--;
        if (writer->carried[i].last_row >= writer->row)
            put_cell(writer, i, nt_slice_of_text(writer->carried[i].text));
    }
}

static gboolean start_row(Writer *writer, const char *reference, GError **error)
{
    guint64 row = reference ? nt_xml_number(reference) : writer->row + 1;
    if (row <= writer->row || row > ROWS_MAX)
        return nt_fail(error, NT_ERROR_INVALID, "the row after row %u is out of order",
                       writer->row);
    writer->row = (guint32)row;
    writer->column = 0;
    return TRUE;
}

static gboolean start_cell(Writer *writer, const char **attributes, GError **error)
{
    const char *reference = nt_xml_attribute(attributes, "r");
    const char *type = nt_xml_attribute(attributes, "t"),
               *style = nt_xml_attribute(attributes, "s");
    guint32 column = writer->column + 1, row;
    if (reference)
        take_reference(reference, &column, &row);
    if (column <= writer->column || column > COLUMNS_MAX || writer->row <= writer->rows_written)
        return nt_fail(error, NT_ERROR_INVALID, "row %u: its cells are out of order", writer->row);
    writer->column = column;
    g_strlcpy(writer->type, type ? type : "n", sizeof writer->type);
    writer->style = style ? nt_xml_number(style) : 0;
    writer->has_formula = FALSE;
    g_string_truncate(writer->value.text, 0);
    return TRUE;
}

static gboolean on_start(gpointer user_data, const char *name, const char **attributes,
                         GError **error)
{
    Writer *writer = user_data;
    nt_runs_element(&writer->value, name, TRUE);
    writer->has_formula |= g_str_equal(name, "f");
    if (g_str_equal(name, "c"))
        return start_cell(writer, attributes, error);
    if (g_str_equal(name, "row"))
        return start_row(writer, nt_xml_attribute(attributes, "r"), error);
    return !g_str_equal(name, "mergeCell") ||
           note_merge(writer, nt_xml_attribute(attributes, "ref"), error);
}

static void on_text(gpointer user_data, NtSlice text)
{
    nt_runs_add(&((Writer *)user_data)->value, text);
}

static gboolean spell_value(Writer *writer, GError **error)
{
    GString *text = writer->value.text;
    const char *type = writer->type;
    nt_runs_finish(&writer->value);
    if (text->len == 0) {
        if (writer->has_formula && !g_str_equal(type, "str"))
            g_string_assign(text, "#FORMULA" NT_SHEET_NO_VALUE);
    } else if (g_str_equal(type, "s")) {
        return nt_shared_strings_get(writer->context->strings, nt_xml_number(text->str), text,
                                     error);
    } else if (g_str_equal(type, "n")) {
        nt_sheet_numbers_spell(&writer->context->numbers, writer->style, text);
    } else if (g_str_equal(type, "b")) {
        g_string_assign(text, text->str[0] == '0' ? "FALSE" : "TRUE");
    } else if (g_str_equal(type, "e")) {
        g_string_append(text, NT_SHEET_NO_VALUE);
    }
    return TRUE;
}

static gboolean end_cell(Writer *writer, GError **error)
{
    if (!spell_value(writer, error))
        return FALSE;
    NtSlice text = nt_slice_of_buffer(writer->value.text);
    if (text.len == 0 || writer->column <= writer->columns_written)
        return TRUE;
    if (writer->serial_rows < SERIAL_ROWS && text.len <= ENTRY_BYTES_MAX)
        writer->row_has_serial |= nt_text_holds_serial(text);
    if (writer->carried) {
        put_carried(writer, writer->column);
        start_carrying(writer, writer->value.text->str);
    }
    put_cell(writer, writer->column, text);
    writer->context->room -= (gint64)text.len;
    return TRUE;
}

static void end_row(Writer *writer)
{
    if (writer->line->len == 0)
        return;
    if (writer->carried)
        put_carried(writer, G_MAXUINT32);
    writer->context->room -= (gint64)writer->line->len + writer->row - writer->rows_written;
    while (++writer->rows_written < writer->row)
        (void)fputc('\n', writer->lines);
    nt_put_byte(writer->line, '\n');
    (void)fwrite(writer->line->str, 1, writer->line->len, writer->lines);
    g_string_truncate(writer->line, 0);
    writer->filled_rows++;
    writer->serial_rows += writer->row_has_serial;
    writer->row_has_serial = FALSE;
    writer->columns_written = 0;
}

static gboolean on_end(gpointer user_data, const char *name, GError **error)
{
    Writer *writer = user_data;
    nt_runs_element(&writer->value, name, FALSE);
    if (g_str_equal(name, "c") && !end_cell(writer, error))
        return FALSE;
    if (g_str_equal(name, "row"))
        end_row(writer);
    return writer->context->room >= 0 ||
           nt_fail(error, NT_ERROR_TOO_LARGE,
                   "row %u: its cells are far larger than the workbook, past the limit of "
                   "expansion; save it as CSV",
                   writer->row);
}

static FILE *write_lines(NtSheetContext *context, FILE *part, GArray *merges, NtSheet *sheet,
                         GError **error)
{
    static const NtXmlHandlers handlers = {on_start, on_end, on_text};
    g_autoptr(FILE) lines = nt_scratch_open(error);
    g_autoptr(GString) line = g_string_new(NULL), value = g_string_new(NULL);
    g_autofree Carried *carried = merges->len ? g_new0(Carried, COLUMNS_MAX + 1) : NULL;
    Writer writer = {.context = context,
                     .lines = lines,
                     .line = line,
                     .value.text = value,
                     .merges = merges,
                     .carried = carried};
    gboolean ok = lines && nt_xml_read(part, &handlers, &writer, error) &&
                  nt_input_rewind_scratch(lines, error);
    for (guint32 i = 1; carried && i <= writer.carried_columns; i++)
        g_free(carried[i].text);
    sheet->counts_from_1904 = context->numbers.counts_from_1904;
    sheet->has_serials =
        writer.serial_rows >= SERIAL_ROWS || writer.serial_rows * SERIAL_ROWS > writer.filled_rows;
    return ok ? g_steal_pointer(&lines) : NULL;
}

FILE *nt_sheet_to_lines(NtSheetContext *context, FILE *part, NtSheet *sheet, GError **error)
{
    g_autoptr(GArray) merges = g_array_new(FALSE, FALSE, sizeof(Merge));
    g_autoptr(FILE) lines = write_lines(context, part, merges, sheet, error);
    if (!lines || merges->len == 0)
        return g_steal_pointer(&lines);
    g_array_sort(merges, compare_merges);
    return write_lines(context, part, merges, sheet, error);
}
