#include "harness.h"

#include "lib/note/normal.h"

#include <unistd.h>

static gboolean on_record(const NtRecord *record, gpointer user_data, GError **error)
{
    Result *result = user_data;
    GString *out = result->records;
    if (!nt_record_check(record, NULL))
        cr_assert_fail("a record is not sound");
    char serial[NT_SERIAL_TEXT_BYTES], time[NT_TIME_TEXT_BYTES] = "unknown";
    nt_serial_format(&record->serial, serial);
    if (record->time_ms != NT_TIME_UNKNOWN)
        nt_time_format(record->time_ms, record->offset_minutes, time);
    g_string_append_printf(out, "%s %s", serial, time);
    const char *words[] = {record->event ? nt_event_names[record->event] : "",
                           nt_verdict_names[record->verdict], nt_outcome_names[record->outcome]};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        if (words[i][0])
            g_string_append_printf(out, " %s", words[i]);
    for (int i = 0; i < NT_TEXTS; i++) {
        if (!nt_text_is_normal(i, record->text[i]))
            cr_assert_fail("%s is not normal", nt_text_names[i]);
        if (record->text[i].len)
            g_string_append_printf(out, " %s=%.*s", nt_text_names[i],
                                   NT_SLICE_ARGS(record->text[i]));
    }
    if (record->ordinal)
        g_string_append_printf(out, " #%u", record->ordinal);
    g_string_append_c(out, '\n');
    return !result->setting.also || result->setting.also(record, result->setting.user_data, error);
}

static void on_problem(const char *message, gpointer user_data)
{
    g_string_append_printf(((Result *)user_data)->problems, "%s\n", message);
}

typedef struct {
    NtSlice bytes;
    FILE *file;
} Feed;

static gpointer feed_and_close(gpointer user_data)
{
    Feed *feed = user_data;
    (void)fwrite(feed->bytes.data, 1, feed->bytes.len, feed->file);
    (void)fclose(feed->file);
    return NULL;
}

Result read_bytes(NtSlice bytes, Setting setting)
{
    FILE *file;
    Feed feed = {bytes, NULL};
    GThread *feeder = NULL;
    if (setting.through_pipe) {
        int ends[2];
        cr_assert_eq(pipe(ends), 0);
        file = fdopen(ends[0], "rb");
        feed.file = fdopen(ends[1], "wb");
        feeder = g_thread_new("feeder", feed_and_close, &feed);
    } else {
        file = tmpfile();
        cr_assert_eq(fwrite(bytes.data, 1, bytes.len, file), bytes.len);
        cr_assert_eq(fseek(file, 0, SEEK_SET), 0);
    }
    g_autoptr(GTimeZone) zone =
        nt_time_zone_load(setting.zone ? setting.zone : "Asia/Shanghai", NULL);
    NtReadOptions options = {.zone = zone,
                             .device = "agent",
                             .may_grow = setting.may_grow,
                             .distinct_in_memory = setting.distinct_in_memory};
    Result result = {g_string_new(NULL), g_string_new(NULL), .setting = setting};
    NtReadHandlers handlers = {on_record, on_problem, NULL, &result};
    gboolean ok = nt_read_captures(file, "in", &options, &handlers, &result.summary, &result.error);
    cr_assert_eq(!ok, result.error != NULL);
    if (feeder)
        g_thread_join(feeder);
    (void)fclose(file);
    return result;
}

Result read_text(const char *text)
{
    return read_bytes(nt_slice_of_text(text), (Setting){0});
}

void result_clear(Result *result)
{
    g_string_free(result->records, TRUE);
    g_string_free(result->problems, TRUE);
    g_clear_error(&result->error);
}
