#include "lib/read/serial_list.h"

#include "lib/base/error.h"
#include "lib/read/json_lines.h"
#include "lib/read/likeness.h"

enum {
    ENTRY_BYTES_MAX = 255,
};

typedef struct {
    NtInput *input;
    NtSplitter *rows;
    NtListedFunc listed;
    gpointer user_data;
    NtHeader header;
    gboolean has_header;
    guint64 entries, rows_without_serial;
} List;

static gboolean refuse(const List *list, const NtLine *line, const char *cause, GError **error)
{
    return nt_fail(error, line->over_limit ? NT_ERROR_TOO_LARGE : NT_ERROR_INVALID,
                   "%s: line %" G_GUINT64_FORMAT ": %s", list->input->name, line->number, cause);
}

static gboolean add_entry(List *list, const NtLine *line, NtSlice text, GError **error)
{
    text = nt_cell_without_text_marks(text);
    char entry[ENTRY_BYTES_MAX];
    gsize len = 0;
    const char *end = (const char *)text.data + text.len;
    for (const char *at = (const char *)text.data; at < end; at = g_utf8_next_char(at)) {
        gsize width = g_utf8_next_char(at) - at;
        if (len + width > sizeof entry)
            break;
        if (width == 1 ? g_ascii_iscntrl(*at) : g_unichar_iscntrl(g_utf8_get_char(at)))
            entry[len++] = ' ';
        else
            for (gsize i = 0; i < width; i++)
                entry[len++] = at[i];
    }
    list->entries++;
    return list->listed(nt_slice(entry, len), line->number, list->user_data, error);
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
        list->rows_without_serial++;
        return TRUE;
    }
    if (row.filled == 1)
        return add_entry(list, line, row.cells[0], error);
    guint64 before = list->entries;
    for (guint i = 0; i < row.filled; i++)
        if (nt_cell_resembles_serial(row.cells[i]) && !add_entry(list, line, row.cells[i], error))
            return FALSE;
    if (list->entries == 0 && list->rows_without_serial && !list->has_header)
        return refuse(list, line, "no column is named \"serial\", and no cell looks like one",
                      error);
    return list->entries > before || add_entry(list, line, nt_trimmed(line->text), error);
}

static gboolean has_digit(NtSlice text)
{
    for (gsize i = 0; i < text.len; i++)
        if (g_ascii_isdigit(text.data[i]))
            return TRUE;
    return FALSE;
}

static gboolean read_line(List *list, const NtLine *line, GError **error)
{
    if (line->fault)
        return refuse(list, line, line->fault, error);
    if (nt_trimmed(line->text).len == 0)
        return TRUE;
    if (list->entries == 0 || !has_digit(line->text)) {
        NtHeader header = nt_header_read(list->rows, line);
        if (header.repeated & 1U << NT_COLUMN_SERIAL)
            return refuse(list, line, "two columns mean \"serial\"; rename or remove one", error);
        if (header.position[NT_COLUMN_SERIAL] >= 0) {
            list->header = header;
            list->has_header = TRUE;
            list->rows_without_serial = 0;
            return TRUE;
        }
    }
    if (!list->has_header || list->header.width == 1)
        return read_plain_row(list, line, error);
    NtRow row = nt_splitter_split(list->rows, line, list->header.separator, list->input);
    guint position = (guint)list->header.position[NT_COLUMN_SERIAL];
    if (row.fault)
        return refuse(list, line, row.fault, error);
    if (position >= row.count || (position > 0 && row.filled > list->header.width))
        return read_plain_row(list, line, error);
    list->rows_without_serial += row.filled && row.cells[position].len == 0;
    return row.cells[position].len == 0 || add_entry(list, line, row.cells[position], error);
}

static gboolean read_json(List *list, GError **error)
{
    if (!nt_json_lines_expect(list->input, error))
        return FALSE;
    g_autoptr(NtJsonLines) json = nt_json_lines_new();
    NtLine line;
    while (nt_input_line(list->input, &line)) {
        g_autoptr(GError) cause = NULL;
        NtSlice cells[NT_COLUMNS];
        if (!line.fault && nt_trimmed(line.text).len == 0)
            continue;
        if (!nt_json_lines_read(json, &line, cells, &cause))
            return refuse(list, &line, cause->message, error);
        if (cells[NT_COLUMN_SERIAL].len == 0)
            list->rows_without_serial++;
        else if (!add_entry(list, &line, cells[NT_COLUMN_SERIAL], error))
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

gboolean nt_read_serial_list(FILE *file, const char *name, NtListedFunc listed, gpointer user_data,
                             GError **error)
{
    g_auto(NtInput) input;
    nt_input_init(&input, file, name);
    g_autoptr(NtSplitter) rows = nt_splitter_new();
    List list = {.input = &input, .rows = rows, .listed = listed, .user_data = user_data};
    if (!nt_input_expect_text(&input, error) ||
        !(nt_json_lines_ahead(&input) ? read_json(&list, error) : read_lines(&list, error)) ||
        !nt_input_check(&input, error))
        return FALSE;
    if (list.rows_without_serial && !list.entries)
        return nt_fail(error, NT_ERROR_INVALID,
                       "%s: no serial found; list one a line, or name a column \"serial\"", name);
    return TRUE;
}
