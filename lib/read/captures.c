#include "lib/read/captures.h"

#include "lib/read/json_lines.h"
#include "lib/read/reading.h"

enum {
    RECORDS_PER_PROGRESS = 4096,
};

static void show_progress(const NtReading *reading)
{
    if (reading->handlers->progress)
        reading->handlers->progress(nt_input_position(reading->input), reading->input->size,
                                    reading->handlers->user_data);
}

static gboolean deliver(const NtRecord *record, gpointer user_data, GError **error)
{
    NtReading *reading = user_data;
    if (!reading->handlers->record(record, reading->handlers->user_data, error))
        return FALSE;
    reading->summary->records++;
    return TRUE;
}

gboolean nt_reading_take(NtReading *reading, NtRecord *record, GError **error)
{
    if (++reading->taken % RECORDS_PER_PROGRESS == 0)
        show_progress(reading);
    return nt_ordinals_add(reading->ordinals, record, error);
}

void nt_reading_problem(NtReading *reading, const char *format, ...)
{
    g_autoptr(GString) message = g_string_new(reading->input->name);
    g_string_append(message, ": ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    reading->summary->problems++;
    if (reading->handlers->problem)
        reading->handlers->problem(message->str, reading->handlers->user_data);
}

static gboolean read_any_format(NtReading *reading, GError **error)
{
    if (nt_fsn_ahead(reading->input))
        return nt_read_fsn(reading, error);
    if (!nt_input_check(reading->input, error) || !nt_input_expect_text(reading->input, error))
        return FALSE;
    return nt_json_lines_ahead(reading->input) ? nt_read_capture_json(reading, error)
                                               : nt_read_capture_table(reading, error);
}

gboolean nt_read_captures(FILE *file, const char *name, const NtReadOptions *options,
                          const NtReadHandlers *handlers, NtReadSummary *summary, GError **error)
{
    *summary = (NtReadSummary){0};
    g_auto(NtInput) input;
    nt_input_init(&input, file, name);
    NtReading reading = {&input, options, handlers, summary, NULL, 0};
    g_autoptr(NtOrdinals) ordinals =
        nt_ordinals_new(options->distinct_in_memory, deliver, &reading);
    reading.ordinals = ordinals;
    if (!read_any_format(&reading, error) || !nt_input_check(&input, error) ||
        !nt_ordinals_finish(ordinals, error))
        return FALSE;
    show_progress(&reading);
    return TRUE;
}
