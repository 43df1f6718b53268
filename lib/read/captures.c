#include "lib/read/captures.h"

#include "lib/base/error.h"
#include "lib/read/names/file_name.h"
#include "lib/read/reading.h"
#include "lib/read/text/json_lines.h"
#include "lib/read/workbook.h"

enum {
    RECORDS_PER_PROGRESS = 4096,
};

static void show_progress(const NtReading *reading)
{
    if (reading->handlers->progress && !reading->archive)
        reading->handlers->progress(nt_input_position(reading->input), reading->input->size,
                                    reading->handlers->user_data);
}

static gboolean deliver(const NtRecord *record, gpointer user_data, GError **error)
{
    NtReading *reading = user_data;
    reading->stopped = !reading->handlers->record(record, reading->handlers->user_data, error);
    reading->summary->records += !reading->stopped;
    return !reading->stopped;
}

gboolean nt_reading_take(NtReading *reading, NtRecord *record, GError **error)
{
    if (++reading->taken % RECORDS_PER_PROGRESS == 0)
        show_progress(reading);
    if (!reading->context.supplied) {
        record->supplied &= ~NT_SUPPLIED_EVENT;
        return nt_ordinals_add(reading->ordinals, record, error);
    }
    /* Readers reuse their record, so the context goes into a copy. */
    NtRecord filled = *record;
    nt_context_apply(&reading->context, &filled);
    return nt_ordinals_add(reading->ordinals, &filled, error);
}

void nt_reading_report(NtReading *reading, const char *message)
{
    reading->summary->problems++;
    if (reading->handlers->problem)
        reading->handlers->problem(message, reading->handlers->user_data);
}

void nt_reading_problem(NtReading *reading, const char *format, ...)
{
    g_autoptr(GString) message = g_string_new(reading->input->name);
    g_string_append(message, ": ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    nt_reading_report(reading, message->str);
}

static gboolean read_zip(NtReading *reading, GError **error)
{
    GError *fault = NULL;
    g_autoptr(NtZip) zip = nt_zip_open_inside(reading->archive, reading->input, &fault);
    if (!zip && reading->options->may_grow && fault->code == NT_ERROR_INVALID) {
        g_error_free(fault);
        return reading->summary->unfinished = TRUE;
    }
    if (!zip)
        return nt_pass_on(TRUE, fault, error);
    nt_zip_mask_names(zip, reading->options->name_patterns);
    return (nt_workbook_ahead(zip) ? nt_read_capture_workbook : nt_read_archive)(reading, zip,
                                                                                 error);
}

static gboolean read_text(NtReading *reading, GError **error)
{
    NtInput *input = reading->input;
    nt_input_set_encoding(input, reading->options->encoding);
    /* The paths in an SNRInfo file are in the ATM's code page, and are not read. */
    if (!nt_input_check(input, error) ||
        (!nt_snr_info_ahead(input) && !nt_input_expect_text(input, error)))
        return FALSE;
    if (nt_snr_info_ahead(input))
        return nt_read_snr_info(reading, error);
    if (nt_item_list_ahead(input))
        return nt_read_item_lists(reading, error);
    return nt_json_lines_ahead(input) ? nt_read_capture_json(reading, error)
                                      : nt_read_capture_table(reading, error);
}

static gboolean read_any_format(NtReading *reading, GError **error)
{
    if (nt_fsn_ahead(reading->input))
        return nt_read_fsn(reading, error);
    if (nt_zip_ahead(reading->input))
        return read_zip(reading, error);
    GError *fault = NULL;
    if (read_text(reading, &fault))
        return TRUE;
    /* Advice on headers and encodings would mislead, and such text may name a customer. */
    if (nt_name_has_extension(reading->path, ".fsn") && !reading->taken &&
        g_error_matches(fault, NT_ERROR, NT_ERROR_INVALID)) {
        g_error_free(fault);
        return nt_fail(error, NT_ERROR_INVALID,
                       "%s: this is not an FSN file: it has no FSN head, and is no capture table",
                       reading->input->name);
    }
    return nt_pass_on(TRUE, fault, error);
}

/* `reading` has its options, handlers, summary, path and archive. `around` may be NULL. */
static gboolean read_input(NtReading *reading, FILE *file, const char *shown,
                           const NtContext *around, GError **error)
{
    const NtReadOptions *options = reading->options;
    g_auto(NtInput) input;
    nt_input_init(&input, file, shown);
    g_autoptr(NtOrdinals) ordinals = nt_ordinals_new(options->distinct_in_memory, deliver, reading);
    reading->input = &input;
    reading->ordinals = ordinals;

    g_autoptr(GError) cause = NULL;
    nt_context_add_record(&reading->context, options->context);
    if (!nt_name_read(reading->path, options->name_patterns, &reading->context, &cause))
        nt_reading_problem(reading, "name: %s", cause->message);
    if (around)
        nt_context_add_context(&reading->context, around);

    gboolean ok = read_any_format(reading, error) && nt_input_check(&input, error) &&
                  nt_ordinals_finish(ordinals, error);
    if (ok)
        show_progress(reading);
    reading->input = NULL;
    return ok;
}

gboolean nt_read_member(NtReading *outer, NtZip *zip, FILE *file, const char *name,
                        const NtContext *around, GError **error)
{
    NtReadOptions options = *outer->options;
    options.may_grow = FALSE;
    NtContext inherited = *around;
    nt_context_add_context(&inherited, &outer->context);
    g_autofree char *path = g_strconcat(outer->path, "/", name, NULL);
    g_autofree char *masked = nt_name_redact(path, options.name_patterns);
    NtReading reading = {.options = &options,
                         .handlers = outer->handlers,
                         .summary = outer->summary,
                         .path = path,
                         .archive = zip};
    gboolean ok = read_input(&reading, file, masked, &inherited, error);
    outer->stopped = reading.stopped;
    return ok;
}

gboolean nt_read_captures(FILE *file, const char *name, const NtReadOptions *options,
                          const NtReadHandlers *handlers, NtReadSummary *summary, GError **error)
{
    *summary = (NtReadSummary){0};
    g_autofree char *shown = nt_name_redact(name, options->name_patterns);
    NtReading reading = {
        .options = options, .handlers = handlers, .summary = summary, .path = name};
    return read_input(&reading, file, shown, NULL, error);
}
