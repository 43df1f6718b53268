#include "lib/read/list/serial_list.h"

#include "lib/base/error.h"
#include "lib/note/currency.h"
#include "lib/read/list/text.h"
#include "lib/read/workbook.h"

typedef struct {
    NtListedFunc listed;
    gpointer user_data;
    guint64 entries;
    GError *error;
} Captures;

static gboolean list_record(const NtRecord *record, gpointer user_data, GError **error)
{
    Captures *captures = user_data;
    if (captures->error) {
        g_propagate_error(error, g_steal_pointer(&captures->error));
        return FALSE;
    }
    if (record->event == NT_EVENT_STATUS)
        return TRUE;
    char serial[NT_SERIAL_TEXT_BYTES];
    NtListed listed = {.line = ++captures->entries,
                       .text = nt_slice(serial, nt_serial_format(&record->serial, serial)),
                       .currency = nt_currency_code(record->text[NT_TEXT_CURRENCY]),
                       .value = record->text[NT_TEXT_VALUE]};
    return captures->listed(&listed, captures->user_data, error);
}

/* A bad record is an invalid entry, so that a list never shrinks unseen. */
static void list_problem(const char *message, gpointer user_data)
{
    Captures *captures = user_data;
    g_autofree char *fault = g_utf8_make_valid(message, -1);
    NtListed listed = {.line = ++captures->entries, .fault = nt_slice_of_text(fault)};
    if (!captures->error)
        captures->listed(&listed, captures->user_data, &captures->error);
}

static gboolean read_captures(FILE *file, const char *name, NtReadOptions options,
                              Captures *captures, GError **error)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    options.zone = zone;
    options.device = "list";
    NtReadHandlers handlers = {list_record, list_problem, NULL, captures};
    NtReadSummary summary;
    gboolean ok = nt_read_captures(file, name, &options, &handlers, &summary, error);
    return nt_pass_on(ok, captures->error, error);
}

static gboolean read_sheet(NtInput *rows, gpointer list, GError **error)
{
    return nt_list_text_read(list, rows, error);
}

gboolean nt_read_serial_list(FILE *file, const char *name, const NtReadOptions *options,
                             NtListedFunc listed, gpointer user_data, GError **error)
{
    g_auto(NtInput) source, input = {0};
    nt_input_init(&source, file, name);
    g_autoptr(NtListText) list = nt_list_text_new(options->columns, listed, user_data, error);
    FILE *whole = list ? nt_input_whole(&source, error) : NULL;
    if (!whole)
        return FALSE;
    off_t start = ftello(whole);
    nt_input_init(&input, whole, name);
    nt_input_set_encoding(&input, options->encoding);
    if (nt_zip_ahead(&input)) {
        g_autoptr(NtZip) zip = nt_zip_open(&input, error);
        if (!zip)
            return FALSE;
        NtSheetHandlers handlers = {.read = read_sheet, .user_data = list};
        if (nt_workbook_ahead(zip))
            return nt_workbook_read(zip, name, options, &handlers, error);
    } else if (!nt_fsn_ahead(&input)) {
        if (!nt_input_expect_text(&input, error))
            return FALSE;
        if (!nt_snr_info_ahead(&input) && !nt_item_list_ahead(&input))
            return nt_list_text_read(list, &input, error);
    }
    if (fseeko(whole, start, SEEK_SET) != 0)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: it cannot be read again", name);
    return read_captures(whole, name, *options, &(Captures){listed, user_data, 0, NULL}, error);
}
