/* Captures as a table or as JSON Lines. */
#include "lib/base/error.h"
#include "lib/read/fields.h"
#include "lib/read/reading.h"
#include "lib/read/text/json_lines.h"
#include "lib/read/text/likeness.h"
#include "lib/read/text/pattern_row.h"

#define LINE "line %" G_GUINT64_FORMAT
#define PLACE "%s %" G_GUINT64_FORMAT
#define PLACE_OF(table, number) nt_input_line_word((table)->reading->input), (number)

typedef struct {
    NtReading *reading;
    NtSplitter *rows;
    NtPatternRow *pattern;
    GPtrArray *titles; /* the lines above the header */
    NtChosen chosen;
    NtHeader header;
    gboolean has_records;
    NtFields *fields; /* NULL until there is a header */
} Table;

static gboolean is_unfinished(NtReading *reading, gboolean ended)
{
    return reading->summary->unfinished = !ended && reading->options->may_grow;
}

static gboolean is_blank(const NtLine *line, const char *filler)
{
    for (gsize i = 0; i < line->text.len; i++)
        if (!g_ascii_isspace(line->text.data[i]) && !strchr(filler, line->text.data[i]))
            return FALSE;
    return !line->fault;
}

static gboolean has_time(const NtHeader *header)
{
    return header->position[NT_COLUMN_TIME] >= 0 || header->position[NT_COLUMN_DATE] >= 0;
}

/* A table of status events alone needs no serial column. */
static gboolean is_complete(const NtHeader *header)
{
    return has_time(header) && !header->unmet &&
           (header->position[NT_COLUMN_SERIAL] >= 0 ||
            (header->position[NT_TEXT_STATUS] >= 0 && header->position[NT_COLUMN_EVENT] >= 0));
}

static gboolean use_header(Table *table, const NtHeader *header, guint64 line, GError **error)
{
    if (header->repeated) {
        const char *field = nt_column_name(g_bit_nth_lsf(header->repeated, -1));
        return nt_fail(
            error, NT_ERROR_INVALID,
            "%s: " PLACE
            ": two columns mean \"%s\"; rename one, or choose one with " NT_COLUMN_ADVICE("%s"),
            table->reading->input->name, PLACE_OF(table, line), field, field, field);
    }
    table->header = *header;
    g_clear_pointer(&table->fields, nt_fields_free);
    table->fields = nt_fields_new(table->reading->options,
                                  header->separator != ',' || table->reading->input->sheet);
    return TRUE;
}

/* Why a line that is somewhat like a header is none, or NULL. */
static char *header_fault(const Table *table, const NtHeader *header, const NtLine *line)
{
    if (line->fault)
        return g_strdup_printf(PLACE ": %s", PLACE_OF(table, line->number), line->fault);
    if (header->known <= 1 && header->position[NT_COLUMN_SERIAL] < 0)
        return NULL;
    if (header->unmet)
        return g_strdup_printf(PLACE ": the header has no column for --column %s",
                               PLACE_OF(table, line->number), header->unmet);
    const char *field = has_time(header) ? "serial" : "time";
    return g_strdup_printf(
        PLACE ": the header has no \"%s\" column; choose it with " NT_COLUMN_ADVICE("%s"),
        PLACE_OF(table, line->number), field, field, field);
}

/* Reads up to and including the header, which `line` then is. An input with no text needs none.
 * For a sheet, the lack of one is NT_ERROR_NOT_FOUND. */
static gboolean find_header(Table *table, NtLine *line, GError **error)
{
    NtInput *input = table->reading->input;
    g_autofree char *cause = NULL;
    guint titles = 0;
    while (titles <= NT_TITLE_ROWS_MAX && nt_input_line(input, line)) {
        if (line->over_limit)
            return nt_fail(error, NT_ERROR_TOO_LARGE, "%s: " PLACE ": %s", input->name,
                           PLACE_OF(table, line->number), line->fault);
        if (is_blank(line, NT_SEPARATORS "\""))
            continue;
        if (is_unfinished(table->reading, line->ended))
            return TRUE;
        NtHeader header = nt_header_read(table->rows, line, &table->chosen);
        if (is_complete(&header))
            return use_header(table, &header, line->number, error);
        titles++;
        if (!line->fault)
            g_ptr_array_add(table->titles, nt_slice_dup(line->text));
        if (!cause)
            cause = header_fault(table, &header, line);
    }
    if (!nt_input_check(input, error))
        return FALSE;
    if (titles == 0 ||
        (titles <= NT_TITLE_ROWS_MAX && !input->sheet && is_unfinished(table->reading, FALSE)))
        return TRUE;
    return nt_fail(error, input->sheet ? NT_ERROR_NOT_FOUND : NT_ERROR_INVALID, "%s: %s%s",
                   input->name,
                   cause || input->sheet ? "" : "unknown format: not FSN, not JSON Lines, and ",
                   cause ? cause
                         : "no header row names a \"serial\" and a \"time\" column; choose "
                           "columns with " NT_COLUMN_ADVICE("FIELD"));
}

static const char *shape_fault(const NtRow *row, const NtHeader *header)
{
    if (row->fault)
        return row->fault;
    if (row->filled > header->width)
        return "the row has more cells than the header; quote a cell that holds the separator";
    if (row->count < header->width && !row->ended)
        return "the file ends in the middle of this row";
    return NULL;
}

static inline void pick_cells(const NtRow *row, const NtHeader *header, NtSlice cells[NT_COLUMNS])
{
    for (int i = 0; i < NT_COLUMNS; i++) {
        guint position = (guint)header->position[i];
        cells[i] =
            position < row->count ? nt_cell_unguarded(row->cells[position]) : nt_slice(NULL, 0);
    }
}

/* What a sheet's cells cannot be trusted for, though their text could be read. */
static gboolean check_kinds(const Table *table, const NtRow *row, NtColumn *culprit, GError **error)
{
    const NtSheet *sheet = table->reading->input->sheet;
    for (NtColumn column = 0; sheet && column < NT_COLUMNS; column++) {
        guint position = (guint)table->header.position[column];
        NtSlice cell = position < row->count ? row->cells[position] : nt_slice(NULL, 0);
        NtCellKind kind = nt_splitter_cell_kind(table->rows, cell);
        *culprit = column;
        gboolean may_be_absent = column == NT_COLUMN_VERDICT || ((int)column >= NT_TEXT_CURRENCY &&
                                                                 (int)column <= NT_TEXT_EDITION);
        if (kind == NT_CELL_NO_VALUE &&
            !(may_be_absent && nt_slice_equal(cell, nt_slice_of_text("#N/A"))))
            return nt_fail(error, NT_ERROR_INVALID, NT_NO_VALUE_FAULT);
        if (kind == NT_CELL_NUMBER && column == NT_COLUMN_SERIAL)
            return nt_fail(error, NT_ERROR_INVALID, NT_NUMBER_FAULT);
        if (kind == NT_CELL_NUMBER && column == NT_COLUMN_TIME && sheet->counts_from_1904 &&
            memchr(cell.data, '.', cell.len))
            return nt_fail(error, NT_ERROR_INVALID,
                           "the workbook counts days from 1904; format the column as a date");
    }
    return TRUE;
}

static void report_cell(const Table *table, guint64 line, NtColumn column, const char *cause)
{
    int position = table->header.position[column];
    char letters[sizeof "XFD "] = " ";
    for (int n = position + 1; table->reading->input->sheet && n > 0; n = (n - 1) / 26) {
        memmove(letters + 1, letters, sizeof letters - 1);
        letters[0] = (char)('A' + (n - 1) % 26);
    }
    nt_reading_problem(table->reading, PLACE ", column %s\"%s\": %s", PLACE_OF(table, line),
                       letters[1] ? letters : "", nt_column_name(column), cause);
}

/* Sorting a sheet moves its header down, so what lies above it may be records, not titles. */
static gboolean read_rows_above_header(Table *table, GError **error)
{
    for (guint i = 0; table->fields && i < table->titles->len; i++) {
        NtLine line = {.text = nt_slice_of_text(table->titles->pdata[i]), .ended = TRUE};
        NtRow row = nt_splitter_split(table->rows, &line, table->header.separator, NULL);
        NtSlice cells[NT_COLUMNS];
        NtColumn culprit;
        pick_cells(&row, &table->header, cells);
        /* "Exported,2021-02-24 13:13" would pass for a record. */
        if (shape_fault(&row, &table->header) || !nt_cell_resembles_serial(cells[NT_COLUMN_SERIAL]))
            continue;
        NtRecord *record = nt_fields_read(table->fields, cells, &culprit, NULL);
        if (record && !nt_reading_take(table->reading, record, error))
            return FALSE;
    }
    return TRUE;
}

/* A footer starts with its word, and has no serial of its own and no time. */
static gboolean is_footer(const NtRow *row, const NtSlice cells[NT_COLUMNS])
{
    guint first = 0;
    while (first + 1 < row->count && row->cells[first].len == 0)
        first++;
    for (NtColumn column = NT_COLUMN_SERIAL; column <= NT_COLUMN_DATE; column++)
        if (cells[column].len && cells[column].data != row->cells[first].data)
            return FALSE;
    return nt_cell_says_total(row->cells[first]);
}

static gboolean read_row(Table *table, const NtLine *line, const NtRow *row, GError **error)
{
    const NtHeader *header = &table->header;
    const char *fault = shape_fault(row, header);
    g_autoptr(GError) cause = NULL;
    NtColumn culprit = NT_COLUMN_UNKNOWN;
    if (!fault) {
        NtSlice cells[NT_COLUMNS];
        pick_cells(row, header, cells);
        if (nt_fields_say_not_found(cells))
            return TRUE;
        NtRecord *record = check_kinds(table, row, &culprit, &cause)
                               ? nt_fields_read(table->fields, cells, &culprit, &cause)
                               : NULL;
        table->has_records |= record != NULL;
        if (record) {
            nt_pattern_row_set(table->pattern, line->text, row, header);
            return nt_reading_take(table->reading, record, error);
        }
        if (is_footer(row, cells))
            return TRUE;
    }
    /* Files that were joined, and printed reports, have a header on every page. */
    NtHeader next = nt_header_read(table->rows, line, &table->chosen);
    if (is_complete(&next) && !next.repeated && !next.is_data &&
        (!table->has_records || next.numbered_hash == header->numbered_hash))
        return use_header(table, &next, line->number, error);
    if (fault)
        nt_reading_problem(table->reading, PLACE ": %s", PLACE_OF(table, line->number), fault);
    else
        report_cell(table, line->number, culprit, cause->message);
    return TRUE;
}

/* NULL leaves the line, and any fault in it, to read_row(). */
static NtRecord *read_like_pattern(Table *table, const NtLine *line)
{
    guint32 changed;
    const NtSlice *cells = nt_pattern_row_match(table->pattern, line, &changed);
    NtRecord *record = cells && !nt_fields_say_not_found(cells)
                           ? nt_fields_read_changes(table->fields, cells, changed)
                           : NULL;
    if (!record)
        nt_pattern_row_forget(table->pattern);
    return record;
}

gboolean nt_read_capture_table(NtReading *reading, GError **error)
{
    g_autoptr(NtSplitter) rows = nt_splitter_new();
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(NtPatternRow) pattern = nt_pattern_row_new();
    Table table = {.reading = reading, .rows = rows, .pattern = pattern, .titles = titles};
    if (reading->input->sheet)
        nt_splitter_expect_sheet(rows);
    NtLine line;
    gboolean ok = nt_chosen_parse(&table.chosen, reading->options->columns, error) &&
                  find_header(&table, &line, error) && read_rows_above_header(&table, error);
    for (gboolean has_line = table.header.is_data;
         ok && table.fields && (has_line || nt_input_line(reading->input, &line));
         has_line = FALSE) {
        NtRecord *record = read_like_pattern(&table, &line);
        if (record) {
            ok = nt_reading_take(reading, record, error);
            continue;
        }
        NtRow row = nt_splitter_split(rows, &line, table.header.separator, reading->input);
        if (row.filled == 0 && !row.fault)
            continue;
        if (is_unfinished(reading, row.ended))
            break;
        ok = read_row(&table, &line, &row, error);
    }
    g_clear_pointer(&table.fields, nt_fields_free);
    nt_chosen_clear(&table.chosen);
    return ok;
}

gboolean nt_read_capture_json(NtReading *reading, GError **error)
{
    g_auto(NtChosen) chosen = {0};
    if (!nt_chosen_parse(&chosen, reading->options->columns, error) ||
        !nt_json_lines_expect(reading->input, error))
        return FALSE;
    g_autoptr(NtJsonLines) json = nt_json_lines_new(&chosen);
    g_autoptr(NtFields) fields = nt_fields_new(reading->options, FALSE);
    NtLine line;
    while (nt_input_line(reading->input, &line)) {
        if (is_blank(&line, ""))
            continue;
        g_autoptr(GError) cause = NULL;
        NtSlice cells[NT_COLUMNS];
        NtColumn culprit;
        if (!nt_json_lines_read(json, &line, cells, &cause)) {
            if (!is_unfinished(reading, line.ended))
                nt_reading_problem(reading, LINE ": %s", line.number, cause->message);
        } else if (!nt_fields_say_not_found(cells)) {
            NtRecord *record = nt_fields_read(fields, cells, &culprit, &cause);
            if (!record)
                nt_reading_problem(reading, LINE ", field \"%s\": %s", line.number,
                                   nt_column_name(culprit), cause->message);
            else if (!nt_reading_take(reading, record, error))
                return FALSE;
        }
    }
    return TRUE;
}
