#include "lib/write/workbook.h"

#include "lib/base/error.h"
#include "lib/write/rows.h"

#include <unistd.h>
#include <xlsxwriter.h>

enum {
    CELL_CHARACTERS_MAX = 32767,
    COLUMN_WIDTH = 14,
    WIDE_COLUMN_WIDTH = 26,
};

struct NtWorkbook {
    lxw_workbook *book;
    lxw_worksheet *sheet;
    lxw_format *bold;
    FILE *file;
    char *path;
    const char *const *columns;
    const json_t *facts;
    guint32 sheet_rows, row;
    guint sheets;
    GString *text;
    lxw_error fault;
};

static void note_fault(NtWorkbook *book, lxw_error fault)
{
    if (!book->fault)
        book->fault = fault;
}

static gboolean check(const NtWorkbook *book, GError **error)
{
    return !book->fault || nt_fail(error, NT_ERROR_UNAVAILABLE, "writing a workbook in %s: %s",
                                   g_get_tmp_dir(), lxw_strerror(book->fault));
}

static gboolean add_sheet(NtWorkbook *book, const char *name)
{
    book->row = 0;
    book->sheet = workbook_add_worksheet(book->book, name);
    note_fault(book, book->sheet ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    return book->sheet != NULL;
}

static void start_results(NtWorkbook *book)
{
    g_autofree char *name = g_strdup_printf("Results %u", ++book->sheets);
    if (!add_sheet(book, book->sheets == 1 ? "Results" : name))
        return;
    worksheet_freeze_panes(book->sheet, 1, 0);
    for (lxw_col_t i = 0; book->columns[i]; i++) {
        gboolean is_wide = g_str_has_suffix(book->columns[i], "time");
        worksheet_set_column(book->sheet, i, i, is_wide ? WIDE_COLUMN_WIDTH : COLUMN_WIDTH, NULL);
        note_fault(book, worksheet_write_string(book->sheet, 0, i, book->columns[i], book->bold));
    }
    book->row = 1;
}

NtWorkbook *nt_workbook_new(const char *const *columns, const json_t *facts, guint32 sheet_rows,
                            GError **error)
{
    g_autoptr(NtWorkbook) book = g_new(NtWorkbook, 1);
    *book = (NtWorkbook){
        .columns = columns, .facts = facts, .sheet_rows = sheet_rows, .text = g_string_new(NULL)};
    int descriptor = g_file_open_tmp("notetrail-XXXXXX.xlsx", &book->path, error);
    if (descriptor < 0)
        return NULL;
    book->file = fdopen(descriptor, "rb");
    lxw_workbook_options options = {.constant_memory = LXW_TRUE, .tmpdir = (char *)g_get_tmp_dir()};
    book->book = book->file ? workbook_new_opt(book->path, &options) : NULL;
    if (book->book) {
        book->bold = workbook_add_format(book->book);
        format_set_bold(book->bold);
        start_results(book);
    } else {
        book->fault = LXW_ERROR_MEMORY_MALLOC_FAILED;
    }
    return check(book, error) ? g_steal_pointer(&book) : NULL;
}

void nt_workbook_free(NtWorkbook *book)
{
    /* Only closing releases the sheets' temporary files. */
    if (book->book)
        workbook_close(book->book);
    if (book->path)
        unlink(book->path);
    g_clear_pointer(&book->file, fclose);
    g_free(book->path);
    g_string_free(book->text, TRUE);
    g_free(book);
}

static void put_text(NtWorkbook *book, lxw_col_t column, NtSlice cell)
{
    GString *text = g_string_truncate(book->text, 0);
    nt_put_slice(text, cell);
    if (text->len > CELL_CHARACTERS_MAX && g_utf8_strlen(text->str, -1) > CELL_CHARACTERS_MAX) {
        const char *end = g_utf8_offset_to_pointer(text->str, CELL_CHARACTERS_MAX - 1);
        g_string_append(g_string_truncate(text, (gsize)(end - text->str)), "…");
    }
    /* The library would write such a text unescaped, as the XML of rich text. */
    if (g_str_has_prefix(text->str, "<r>") && g_str_has_suffix(text->str, "</r>"))
        nt_put_byte(text, ' ');
    note_fault(book, worksheet_write_string(book->sheet, book->row, column, text->str, NULL));
}

static void put_number(NtWorkbook *book, lxw_col_t column, double number)
{
    note_fault(book, worksheet_write_number(book->sheet, book->row, column, number, NULL));
}

gboolean nt_workbook_add(NtWorkbook *book, NtSlice rows, GError **error)
{
    for (NtCursor in = nt_cursor(rows); in.left && !in.failed && !book->fault; book->row++) {
        if (book->row == book->sheet_rows)
            start_results(book);
        for (lxw_col_t i = 0; book->columns[i] && !book->fault; i++) {
            gboolean is_decimal;
            NtSlice cell = nt_packed_cell_take(&in, &is_decimal);
            if (cell.len && is_decimal) {
                nt_put_slice(g_string_truncate(book->text, 0), cell);
                put_number(book, i, g_ascii_strtod(book->text->str, NULL));
            } else if (cell.len) {
                put_text(book, i, cell);
            }
        }
    }
    return check(book, error);
}

static void add_summary(NtWorkbook *book)
{
    if (!add_sheet(book, "Summary"))
        return;
    worksheet_set_column(book->sheet, 0, 1, WIDE_COLUMN_WIDTH, NULL);
    for (; book->row < json_array_size(book->facts); book->row++) {
        const json_t *fact = json_array_get(book->facts, book->row);
        for (gsize i = 0; i < json_array_size(fact); i++) {
            const json_t *cell = json_array_get(fact, i);
            if (json_is_number(cell))
                put_number(book, i, json_number_value(cell));
            else if (json_string_length(cell))
                put_text(book, i, nt_slice_of_text(json_string_value(cell)));
        }
    }
}

FILE *nt_workbook_finish(NtWorkbook *book, GError **error)
{
    add_summary(book);
    note_fault(book, workbook_close(g_steal_pointer(&book->book)));
    return check(book, error) ? g_steal_pointer(&book->file) : NULL;
}
