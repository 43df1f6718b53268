#include "lib/read/list/text.h"

#include "lib/base/error.h"
#include "lib/base/json.h"
#include "lib/note/currency.h"
#include "lib/note/normal.h"
#include "lib/read/list/columns.h"
#include "lib/read/text/json_lines.h"
#include "lib/read/text/likeness.h"
#include "lib/read/text/numbers.h"

enum {
    ENTRY_BYTES_MAX = 255,
};

typedef struct NtListText {
    NtInput *input;
    NtChosen chosen;
    NtSplitter *rows;
    NtListedFunc listed;
    gpointer user_data;
    NtListHeader header;
    gboolean has_header;
    NtOwnColumns *own;
    GString *range, *currency, *number, *value;
    guint64 entries, empty_entries, titles; /* of this input */
    gboolean has_given;                     /* any entry, so that its own columns are settled */
} List;

/* The cells of a row that mean something to us, and all of them. */
typedef struct {
    NtSlice text, currency, value;
    const NtSlice *cells;
    guint count;
    const char *fault;
} Entry;

static gboolean refuse(const List *list, const NtLine *line, const char *cause, GError **error)
{
    return nt_fail(error, line->over_limit ? NT_ERROR_TOO_LARGE : NT_ERROR_INVALID,
                   "%s: %s %" G_GUINT64_FORMAT ": %s", list->input->name,
                   nt_input_line_word(list->input), line->number, cause);
}

/* Why a sheet's cell cannot be taken for a serial, or NULL. */
static const char *kind_fault(const List *list, NtSlice cell)
{
    NtCellKind kind = nt_splitter_cell_kind(list->rows, cell);
    return kind == NT_CELL_NUMBER     ? NT_NUMBER_FAULT
           : kind == NT_CELL_NO_VALUE ? NT_NO_VALUE_FAULT
                                      : NULL;
}

static gboolean lacks_serials(const List *list, GError **error)
{
    NtErrorCode code = list->input->sheet && !list->entries ? NT_ERROR_NOT_FOUND : NT_ERROR_INVALID;
    if (list->chosen.fields && !list->has_header) {
        const char *choice = list->chosen.given[g_bit_nth_msf(list->chosen.fields, -1)];
        return nt_fail(error, code, "%s: no header has a serial column and one for --column %s",
                       list->input->name,
                       list->header.table.unmet ? list->header.table.unmet : choice);
    }
    return nt_fail(
        error, code,
        "%s: no serial found; list one a line, or choose their column with " NT_COLUMN_ADVICE(
            "serial"),
        list->input->name);
}

static gboolean has_digit(NtSlice text)
{
    for (gsize i = 0; i < text.len; i++)
        if (g_ascii_isdigit(text.data[i]))
            return TRUE;
    return FALSE;
}

static NtSlice printable(NtSlice text, char out[ENTRY_BYTES_MAX])
{
    gsize len = 0;
    for (gsize at = 0, width; at < text.len; at += width) {
        const char *character = (const char *)text.data + at;
        width = g_utf8_next_char(character) - character;
        if (len + width > ENTRY_BYTES_MAX)
            break;
        if (width == 1 ? g_ascii_iscntrl(*character)
                       : g_unichar_iscntrl(g_utf8_get_char(character)))
            out[len++] = ' ';
        else
            for (gsize i = 0; i < width; i++)
                out[len++] = character[i];
    }
    return nt_slice(out, len);
}

static gboolean read_value(List *list, NtSlice cell, NtSlice *value, GError **error)
{
    gboolean comma_may_be_decimal =
        list->has_header && (list->header.table.separator != ',' || list->input->sheet);
    cell = nt_cell_without_text_marks(cell);
    /* Chinese keyboards type wide digits. */
    g_autofree char *narrow = NULL;
    if (cell.len && !has_digit(cell))
        cell = nt_slice_of_text(
            narrow = g_utf8_normalize((const char *)cell.data, (gssize)cell.len, G_NORMALIZE_NFKC));
    if (nt_cell_is_scientific(cell))
        cell = nt_number_without_exponent(cell, list->value);
    if (!has_digit(cell) || (nt_number_plain(cell, comma_may_be_decimal, list->number, error) &&
                             nt_text_normalise(NT_TEXT_VALUE, nt_slice_of_buffer(list->number),
                                               list->value, value, error)))
        return TRUE;
    *value = nt_slice(NULL, 0);
    g_prefix_error(error, "the listed value: ");
    return FALSE;
}

static gboolean add_entry(List *list, const NtLine *line, const Entry *entry, GError **error)
{
    char text[ENTRY_BYTES_MAX];
    NtListed listed = {.line = line->number,
                       .sheet = list->input->sheet ? list->input->sheet->name : NULL,
                       .fault = nt_slice_of_text(entry->fault),
                       .text = printable(nt_cell_without_text_marks(entry->text), text)};
    NtSlice currency;
    if (entry->currency.len &&
        nt_text_normalise(NT_TEXT_CURRENCY, nt_cell_without_text_marks(entry->currency),
                          list->currency, &currency, NULL))
        listed.currency = nt_currency_code(currency);
    g_autoptr(GError) fault = NULL;
    if (entry->value.len && !read_value(list, entry->value, &listed.value, &fault))
        listed.fault = nt_slice_of_text(fault->message);
    nt_own_columns_fill(list->own, entry->cells, entry->count, &listed);
    list->entries++;
    list->has_given = TRUE;
    list->empty_entries += listed.text.len == 0;
    return list->listed(&listed, list->user_data, error);
}

/* A row that has no columns to go by is shown whole, but for what may be a card's number. */
static gboolean add_whole_line(List *list, const NtLine *line, GError **error)
{
    g_autoptr(GRegex) card = g_regex_new("(\\d[ -]?){8,}(?=(\\d[ -]?){4})", 0, 0, NULL);
    g_autofree char *whole = nt_slice_dup(nt_trimmed(line->text));
    g_autofree char *masked = g_regex_replace_literal(card, whole, -1, 0, "****", 0, NULL);
    /* Tabs would pass for spaces, and so join its cells into a serial. */
    gboolean is_doubtful =
        strchr(whole, '\t') || memchr(line->text.data, NT_SHEET_NUMBER[0], line->text.len);
    Entry entry = {.text = nt_slice_of_text(masked),
                   .fault = is_doubtful ? "no cell is text that looks like a serial" : NULL};
    return add_entry(list, line, &entry, error);
}

/* With no header to go by, each cell that resembles a serial is an entry. */
static gboolean read_plain_row(List *list, const NtLine *line, GError **error)
{
    const char *separator = "\t;,|";
    while (separator[1] && !memchr(line->text.data, *separator, line->text.len))
        separator++;
    NtRow row = nt_splitter_split(list->rows, line, *separator, NULL);
    if (row.filled == 0 && !row.fault)
        return TRUE;
    if (list->entries == 0 && !list->has_header && nt_line_is_title(line->text)) {
        list->titles++;
        return TRUE;
    }
    /* A sheet of remarks is skipped, not listed as invalid entries. */
    if (list->entries == 0 && !list->has_header && list->input->sheet &&
        !list->input->sheet->has_serials && (list->has_given || list->titles))
        return lacks_serials(list, error);
    if (row.filled == 1)
        return add_entry(list, line,
                         &(Entry){.text = row.cells[0], .fault = kind_fault(list, row.cells[0])},
                         error);
    guint64 before = list->entries;
    for (guint i = 0; i < row.filled; i++)
        if (nt_cell_resembles_serial(row.cells[i]) &&
            !add_entry(list, line, &(Entry){.text = row.cells[i]}, error))
            return FALSE;
    if (list->entries == 0 && list->titles && !list->has_header)
        return refuse(list, line,
                      "no column is named \"serial\", and no cell looks like one; choose it "
                      "with " NT_COLUMN_ADVICE("serial"),
                      error);
    return list->entries > before || add_whole_line(list, line, error);
}

static gboolean name_columns(List *list, const NtLine *line, const NtSlice *names, guint count,
                             GError **error)
{
    return nt_own_columns_name(list->own, names, count, list->has_given) ||
           nt_fail(error, NT_ERROR_TOO_LARGE,
                   "%s: line %" G_GUINT64_FORMAT ": a list has at most %d columns of its own",
                   list->input->name, line->number, NT_LIST_COLUMNS_MAX);
}

static gboolean take_header(List *list, const NtLine *line, const NtListHeader *header,
                            GError **error)
{
    if (header->table.repeated & 1U << NT_COLUMN_SERIAL)
        return refuse(
            list, line,
            "two columns mean \"serial\"; rename one, or choose one with " NT_COLUMN_ADVICE(
                "serial"),
            error);
    list->header = *header;
    list->has_header = TRUE;
    list->titles = 0;
    NtRow row = nt_splitter_split(list->rows, line, header->table.separator, NULL);
    g_autofree NtSlice *names = g_new0(NtSlice, row.filled);
    for (int i = 0; i < (int)row.filled; i++)
        if (i != header->table.position[NT_COLUMN_SERIAL] && i != header->first &&
            i != header->last)
            names[i] =
                row.cells[i].len && !header->table.is_data ? row.cells[i] : nt_slice_of_text("");
    return name_columns(list, line, names, row.filled, error);
}

static NtSlice cell_at(const NtRow *row, int position)
{
    return position >= 0 && position < (int)row->count ? row->cells[position] : nt_slice(NULL, 0);
}

static NtSlice join_ends(List *list, NtSlice first, NtSlice last)
{
    if (last.len == 0)
        return first;
    g_string_printf(list->range, "%.*s..%.*s", NT_SLICE_ARGS(nt_cell_without_text_marks(first)),
                    NT_SLICE_ARGS(nt_cell_without_text_marks(last)));
    return nt_slice_of_buffer(list->range);
}

static gboolean read_table_row(List *list, const NtLine *line, GError **error)
{
    const NtListHeader *header = &list->header;
    const int *positions = header->table.position;
    NtRow row = nt_splitter_split(list->rows, line, header->table.separator, list->input);
    if (row.fault)
        return refuse(list, line, row.fault, error);
    int position = positions[NT_COLUMN_SERIAL] >= 0 ? positions[NT_COLUMN_SERIAL] : header->first;
    gboolean overflows = row.filled > header->table.width;
    if (position >= (int)row.count || (position > 0 && overflows && header->first < 0))
        return read_plain_row(list, line, error);
    Entry entry = {.text = cell_at(&row, positions[NT_COLUMN_SERIAL])};
    entry.fault = kind_fault(list, entry.text);
    if (entry.text.len == 0) {
        NtSlice first = cell_at(&row, header->first), last = cell_at(&row, header->last);
        entry.text = join_ends(list, first, last);
        entry.fault = kind_fault(list, first) ? kind_fault(list, first) : kind_fault(list, last);
    }
    /* The cells of a row that overflows have shifted, so an account could be in any column. */
    if (!overflows)
        entry = (Entry){entry.text,
                        cell_at(&row, positions[NT_TEXT_CURRENCY]),
                        cell_at(&row, positions[NT_TEXT_VALUE]),
                        row.cells,
                        row.count,
                        entry.fault};
    return row.filled == 0 || add_entry(list, line, &entry, error);
}

static gboolean read_line(List *list, const NtLine *line, GError **error)
{
    if (line->fault)
        return refuse(list, line, line->fault, error);
    if (nt_trimmed(line->text).len == 0)
        return TRUE;
    NtListHeader header = {0};
    if ((list->entries == 0 || !has_digit(line->text)) &&
        nt_list_header_read(list->rows, line, &list->chosen, &header) &&
        (list->entries == 0 || header.table.numbered_hash == list->header.table.numbered_hash) &&
        !(header.table.is_data && list->has_header)) {
        if (!take_header(list, line, &header, error))
            return FALSE;
        if (!header.table.is_data)
            return TRUE;
    }
    if (list->chosen.fields && !list->has_header) {
        if (header.table.known)
            list->header.table.unmet = header.table.unmet;
        return (++list->titles <= NT_TITLE_ROWS_MAX && !nt_text_holds_serial(line->text)) ||
               lacks_serials(list, error);
    }
    return list->has_header && list->header.table.width > 1 ? read_table_row(list, line, error)
                                                            : read_plain_row(list, line, error);
}

/* The first object's other members are the list's own columns. */
static gboolean name_members(List *list, const NtLine *line, json_t *object, GPtrArray *keys,
                             GError **error)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(NtSlice));
    const char *key;
    json_t *member;
    json_object_foreach (object, key, member) {
        NtNameRank rank;
        NtSlice name = nt_slice_of_text(key);
        if (nt_chosen_find(&list->chosen, name, &rank) == NT_COLUMN_SERIAL)
            continue;
        g_array_append_val(names, name);
        g_ptr_array_add(keys, g_strdup(key));
    }
    return name_columns(list, line, (NtSlice *)names->data, names->len, error);
}

static gboolean add_object(List *list, const NtLine *line, const NtSlice known[NT_COLUMNS],
                           GPtrArray *keys, GError **error)
{
    g_autoptr(json_t) object =
        keys->len || list->entries == 0 ? nt_json_parse(line->text, NULL) : NULL;
    if (list->entries == 0 && !name_members(list, line, object, keys, error))
        return FALSE;
    g_autoptr(GPtrArray) spelt = g_ptr_array_new_with_free_func(free);
    NtSlice cells[NT_LIST_COLUMNS_MAX];
    for (guint i = 0; i < keys->len; i++) {
        const json_t *member = json_object_get(object, keys->pdata[i]);
        char *text = member && !json_is_string(member) && !json_is_null(member)
                         ? json_dumps(member, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
                         : NULL;
        g_ptr_array_add(spelt, text);
        cells[i] = nt_slice_of_text(text ? text : json_string_value(member));
    }
    Entry entry = {known[NT_COLUMN_SERIAL],
                   known[NT_TEXT_CURRENCY],
                   known[NT_TEXT_VALUE],
                   cells,
                   keys->len,
                   NULL};
    return add_entry(list, line, &entry, error);
}

static gboolean read_json(List *list, GError **error)
{
    if (!nt_json_lines_expect(list->input, error))
        return FALSE;
    g_autoptr(NtJsonLines) json = nt_json_lines_new(&list->chosen);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    NtLine line;
    while (nt_input_line(list->input, &line)) {
        g_autoptr(GError) cause = NULL;
        NtSlice cells[NT_COLUMNS];
        if (!line.fault && nt_trimmed(line.text).len == 0)
            continue;
        if (!nt_json_lines_read(json, &line, cells, &cause))
            return refuse(list, &line, cause->message, error);
        if (!add_object(list, &line, cells, keys, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_lines(List *list, GError **error)
{
    NtLine line;
    while (nt_input_line(list->input, &line))
        if (!read_line(list, &line, error))
            return FALSE;
    return TRUE;
}

NtListText *nt_list_text_new(const char *const *columns, NtListedFunc listed, gpointer user_data,
                             GError **error)
{
    g_autoptr(NtListText) list = g_new(List, 1);
    *list = (List){.rows = nt_splitter_new(),
                   .listed = listed,
                   .user_data = user_data,
                   .own = nt_own_columns_new(),
                   .range = g_string_new(NULL),
                   .currency = g_string_new(NULL),
                   .number = g_string_new(NULL),
                   .value = g_string_new(NULL)};
    return nt_chosen_parse(&list->chosen, columns, error) ? g_steal_pointer(&list) : NULL;
}

void nt_list_text_free(NtListText *list)
{
    nt_chosen_clear(&list->chosen);
    nt_splitter_free(list->rows);
    nt_own_columns_free(list->own);
    g_string_free(list->range, TRUE);
    g_string_free(list->currency, TRUE);
    g_string_free(list->number, TRUE);
    g_string_free(list->value, TRUE);
    g_free(list);
}

gboolean nt_list_text_read(NtListText *list, NtInput *input, GError **error)
{
    list->input = input;
    list->header = (NtListHeader){0};
    list->has_header = FALSE;
    list->entries = list->empty_entries = list->titles = 0;
    if (input->sheet)
        nt_splitter_expect_sheet(list->rows);
    gboolean is_json = !input->sheet && nt_json_lines_ahead(input);
    if (!(is_json ? read_json(list, error) : read_lines(list, error)) ||
        !nt_input_check(input, error))
        return FALSE;
    return list->entries > list->empty_entries || (!list->titles && !list->entries) ||
           lacks_serials(list, error);
}
