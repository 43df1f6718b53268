#include "lib/read/workbook.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/read/sheet/sheet.h"

#include <sys/stat.h>

#define MAIN_PART "xl/workbook.xml"

enum {
    SHEETS_MAX = 1000,
    NAME_CHARACTERS_MAX = 64,
    /* The limit on all sheets' lines: so many bytes, and so many more for each byte of XML. */
    ROOM_BYTES = 128 << 20,
    ROOM_PER_BYTE = 40,
};

typedef struct {
    char *name, *id;
    int part; /* or -1 */
    gboolean is_hidden, has_cells;
} Tab;

typedef struct {
    NtZip *zip;
    const char *name;
    const NtSheetHandlers *handlers;
    Tab tabs[SHEETS_MAX];
    guint tab_count, sheets_read;
    int strings_part, styles_part;
    NtSheetContext context;
    GString *skipped;
    GPtrArray *missed;
} Book;

static void book_free(Book *book)
{
    for (guint i = 0; i < book->tab_count; i++) {
        g_free(book->tabs[i].name);
        g_free(book->tabs[i].id);
    }
    g_clear_pointer(&book->context.strings, nt_shared_strings_free);
    g_byte_array_unref(book->context.numbers.styles);
    g_string_free(book->skipped, TRUE);
    g_ptr_array_unref(book->missed);
    g_free(book);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Book, book_free)

static const char *other_kind(NtZip *zip)
{
    if (nt_zip_find(zip, "xl/workbook.bin") >= 0)
        return "a binary workbook (.xlsb)";
    if (nt_zip_find(zip, "content.xml") >= 0 && nt_zip_find(zip, "META-INF/manifest.xml") >= 0)
        return "an OpenDocument file (.ods)";
    return NULL;
}

gboolean nt_workbook_ahead(NtZip *zip)
{
    return nt_zip_find(zip, MAIN_PART) >= 0 || other_kind(zip);
}

static char *short_copy(const char *text)
{
    char *copy = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), NAME_CHARACTERS_MAX));
    return g_strdelimit(copy, "\t\r\n", ' ');
}

static gboolean on_book_element(gpointer user_data, const char *element, const char **attributes,
                                GError **error)
{
    Book *book = user_data;
    const char *from_1904 = nt_xml_attribute(attributes, "date1904");
    if (from_1904)
        book->context.numbers.counts_from_1904 = *from_1904 == '1' || *from_1904 == 't';
    if (!g_str_equal(element, "sheet"))
        return TRUE;
    const char *name = nt_xml_attribute(attributes, "name"),
               *id = nt_xml_attribute(attributes, "id");
    const char *state = nt_xml_attribute(attributes, "state");
    if (!name || !id)
        return nt_fail(error, NT_ERROR_INVALID, "its list of sheets is damaged");
    if (book->tab_count == SHEETS_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "it has more than %d sheets", SHEETS_MAX);
    book->tabs[book->tab_count++] =
        (Tab){short_copy(name), short_copy(id), -1, state && !g_str_equal(state, "visible"), TRUE};
    return TRUE;
}

static gboolean on_relation(gpointer user_data, const char *element G_GNUC_UNUSED,
                            const char **attributes, GError **error G_GNUC_UNUSED)
{
    Book *book = user_data;
    const char *id = nt_xml_attribute(attributes, "Id"),
               *type = nt_xml_attribute(attributes, "Type");
    const char *target = nt_xml_attribute(attributes, "Target");
    if (!id || !type || !target)
        return TRUE;
    g_autofree char *path = g_canonicalize_filename(target, "/xl");
    int part = nt_zip_find(book->zip, path + 1);
    if (g_str_has_suffix(type, "/sharedStrings"))
        book->strings_part = part;
    if (g_str_has_suffix(type, "/styles"))
        book->styles_part = part;
    for (Tab *tab = book->tabs; tab < book->tabs + book->tab_count; tab++) {
        if (g_str_equal(tab->id, id)) {
            tab->part = part;
            tab->has_cells = g_str_has_suffix(type, "/worksheet");
        }
    }
    return TRUE;
}

static FILE *open_part(Book *book, int index, GError **error)
{
    if (index < 0) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "a part of the workbook is missing");
        return NULL;
    }
    FILE *part = nt_zip_extract(book->zip, (guint)index, error);
    struct stat status;
    if (part && fstat(fileno(part), &status) == 0)
        book->context.room += ROOM_PER_BYTE * (gint64)status.st_size;
    return part;
}

static gboolean read_part(Book *book, const char *name, const NtXmlHandlers *handlers,
                          GError **error)
{
    g_autoptr(FILE) part = open_part(book, nt_zip_find(book->zip, name), error);
    return part && nt_xml_read(part, handlers, book, error);
}

static gboolean read_shared_parts(Book *book, GError **error)
{
    if (nt_zip_find(book->zip, MAIN_PART) < 0)
        return nt_fail(error, NT_ERROR_INVALID, "this is %s; save it as .xlsx or as CSV",
                       other_kind(book->zip) ? other_kind(book->zip) : "no workbook");
    if (!read_part(book, MAIN_PART, &(NtXmlHandlers){.start = on_book_element}, error) ||
        !read_part(book, "xl/_rels/workbook.xml.rels", &(NtXmlHandlers){.start = on_relation},
                   error))
        return FALSE;
    if (book->styles_part >= 0) {
        g_autoptr(FILE) part = open_part(book, book->styles_part, error);
        if (!part || !nt_sheet_numbers_read_styles(&book->context.numbers, part, error))
            return FALSE;
    }
    if (book->strings_part < 0)
        return TRUE;
    g_autoptr(FILE) part = open_part(book, book->strings_part, error);
    book->context.strings = part ? nt_shared_strings_read(part, error) : NULL;
    return book->context.strings != NULL;
}

static gboolean skip(Book *book, const NtSheet *sheet, const char *cause)
{
    g_autofree char *message = g_strdup_printf("sheet \"%s\" is skipped: %s", sheet->name, cause);
    if (sheet->has_serials && book->handlers->missed)
        g_ptr_array_add(book->missed, g_steal_pointer(&message));
    else
        g_string_append_printf(book->skipped, "%s: %s\n", book->name, message);
    return TRUE;
}

static gboolean read_tab(Book *book, const Tab *tab, GError **error)
{
    NtSheet sheet = {.name = tab->name};
    if (!tab->has_cells)
        return skip(book, &sheet, "it is a chart or a macro");
    g_autofree char *name = g_strdup_printf("%s: sheet \"%s\"", book->name, tab->name);
    g_autoptr(FILE) part = open_part(book, tab->part, error);
    g_autoptr(FILE) lines = part ? nt_sheet_to_lines(&book->context, part, &sheet, error) : NULL;
    if (!lines) {
        g_prefix_error(error, "%s: ", name);
        return FALSE;
    }
    g_clear_pointer(&part, fclose);
    g_auto(NtInput) rows;
    nt_input_init(&rows, lines, name);
    rows.sheet = &sheet;
    if (rows.size == 0)
        return skip(book, &sheet, "it is empty");
    /* What its owner cannot see may be an old copy, which would count every note twice. */
    if (tab->is_hidden)
        return skip(book, &sheet, "it is hidden; unhide it to have it read");
    g_autoptr(GError) fault = NULL;
    if (book->handlers->read(&rows, book->handlers->user_data, &fault)) {
        book->sheets_read++;
        return nt_input_check(&rows, error);
    }
    if (g_error_matches(fault, NT_ERROR, NT_ERROR_NOT_FOUND) &&
        g_str_has_prefix(fault->message, name))
        return skip(book, &sheet, fault->message + strlen(name) + strlen(": "));
    return nt_pass_on(TRUE, g_steal_pointer(&fault), error);
}

static gboolean report_skipped(Book *book, const NtReadOptions *options, GError **error)
{
    for (guint i = 0; i < book->missed->len; i++) {
        const char *message = book->missed->pdata[i];
        if (book->sheets_read)
            book->handlers->missed(message, book->handlers->user_data);
        else
            g_string_append_printf(book->skipped, "%s: %s\n", book->name, message);
    }
    if (book->sheets_read == 0)
        return nt_fail(error, NT_ERROR_INVALID, "%s%s: no sheet could be read", book->skipped->str,
                       book->name);
    if (options->skipped)
        nt_put_slice(options->skipped, nt_slice_of_buffer(book->skipped));
    for (NtCursor in = nt_cursor(nt_slice_of_buffer(book->skipped));
         in.left && !options->skipped;) {
        NtSlice line = nt_take_line(&in);
        g_message("%.*s", NT_SLICE_ARGS(line));
    }
    return TRUE;
}

gboolean nt_workbook_read(NtZip *zip, const char *name, const NtReadOptions *options,
                          const NtSheetHandlers *handlers, GError **error)
{
    g_autoptr(Book) book = g_new0(Book, 1);
    book->zip = zip;
    book->name = name;
    book->handlers = handlers;
    book->strings_part = book->styles_part = -1;
    book->context = (NtSheetContext){.numbers.styles = g_byte_array_new(), .room = ROOM_BYTES};
    book->skipped = g_string_new(NULL);
    book->missed = g_ptr_array_new_with_free_func(g_free);
    if (!read_shared_parts(book, error)) {
        g_prefix_error(error, "%s: ", name);
        return FALSE;
    }
    for (guint i = 0; i < book->tab_count; i++)
        if (!read_tab(book, &book->tabs[i], error))
            return FALSE;
    return report_skipped(book, options, error);
}

static gboolean read_capture_sheet(NtInput *rows, gpointer user_data, GError **error)
{
    NtReading *reading = user_data;
    NtInput *whole = reading->input;
    reading->input = rows;
    gboolean ok = nt_read_capture_table(reading, error);
    reading->input = whole;
    return ok;
}

static void report_missed(const char *message, gpointer reading)
{
    nt_reading_problem(reading, "%s", message);
}

gboolean nt_read_capture_workbook(NtReading *reading, NtZip *zip, GError **error)
{
    NtSheetHandlers handlers = {read_capture_sheet, report_missed, reading};
    return nt_workbook_read(zip, reading->input->name, reading->options, &handlers, error);
}
