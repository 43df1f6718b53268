#include "sink/http/call.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/note/timestamp.h"

#include <errno.h>

enum {
    ANSWER_BYTES_IN_MEMORY = 16 * 1024 * 1024
};

NtCall *nt_call_new(NtSink *sink)
{
    NtCall *call = g_new0(NtCall, 1);
    call->sink = sink;
    call->parameters = json_object();
    call->summary = json_object();
    /* No answer may run a script. A case's notice has styles and images of its own. */
    call->headers = json_pack(
        "{ss}", "Content-Security-Policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'");
    call->facts = json_object();
    call->body = g_string_new(NULL);
    call->answer = g_string_new(NULL);
    call->content_type = "application/json";
    return call;
}

void nt_call_free(NtCall *call)
{
    json_decref(call->user);
    g_clear_pointer(&call->atlas, nt_atlas_unref);
    json_decref(call->parameters);
    json_decref(call->summary);
    json_decref(call->headers);
    json_decref(call->facts);
    g_string_free(call->body, TRUE);
    g_string_free(call->answer, TRUE);
    g_clear_pointer(&call->overflow, fclose);
    g_free(call);
}

const char *nt_call_text(const NtCall *call, const char *name)
{
    return nt_json_text(call->parameters, name);
}

const char *nt_call_required(const NtCall *call, const char *name, GError **error)
{
    const char *text = nt_call_text(call, name);
    if (!text)
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "parameter \"%s\" is required", name);
    return text;
}

gboolean nt_call_flag(const NtCall *call, const char *name, gboolean *value, GError **error)
{
    static const char *const yes[] = {"", "true", "1", NULL}, *const no[] = {"false", "0", NULL};
    const char *text = nt_call_text(call, name);
    if (!text)
        return TRUE;
    *value = g_strv_contains(yes, text);
    return *value || g_strv_contains(no, text) ||
           nt_fail(error, NT_ERROR_INVALID, "%s \"%s\": expected true or false", name, text);
}

gboolean nt_call_number(const NtCall *call, const char *name, guint64 min, guint64 max,
                        guint64 *value, GError **error)
{
    const char *text = nt_call_text(call, name);
    return !text || g_ascii_string_to_unsigned(text, 10, min, max, value, NULL) ||
           nt_fail(error, NT_ERROR_INVALID,
                   "%s \"%s\": expected a whole number from %" G_GUINT64_FORMAT
                   " to %" G_GUINT64_FORMAT,
                   name, text, min, max);
}

void nt_call_answer_json(NtCall *call, const json_t *value)
{
    call->content_type = "application/json";
    nt_json_put(call->answer, value);
    nt_put_byte(call->answer, '\n');
}

json_t *nt_call_secret_body(NtCall *call, GError **error)
{
    call->body_is_secret = TRUE;
    return call->body->len ? nt_json_parse(nt_slice_of_buffer(call->body), error) : json_object();
}

gboolean nt_call_say(NtCall *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(json_t) answer = json_copy(call->summary);
    json_object_set_new(answer, "message", nt_json_string(message));
    nt_call_answer_json(call, answer);
    return TRUE;
}

gboolean nt_call_start_rows(NtCall *call, const char *const *columns, GError **error)
{
    const char *name = nt_call_text(call, "format");
    NtFormat format = NT_FORMAT_JSON;
    if (name && (!nt_format_parse(name, &format, NULL) || format == NT_FORMAT_TABLE))
        return nt_fail(error, NT_ERROR_INVALID, "format \"%s\": expected csv or json", name);
    call->content_type = format == NT_FORMAT_CSV ? "text/csv; charset=utf-8" : "application/jsonl";
    call->rows = nt_rows_start(call->answer, format, columns);
    return TRUE;
}

void nt_call_put_time(NtCall *call, gint64 time_ms)
{
    if (time_ms <= 0)
        nt_rows_string(&call->rows, NULL);
    else
        nt_rows_time(&call->rows, time_ms,
                     nt_time_zone_offset_minutes(call->sink->config->zone, time_ms));
}

void nt_call_put_value(NtCall *call, const json_t *value)
{
    g_autoptr(GString) text = g_string_new(json_string_value(value));
    gboolean is_plain = json_is_number(value) || json_is_boolean(value);
    if (is_plain || json_array_size(value) || json_object_size(value))
        nt_json_put(text, value);
    (is_plain ? nt_rows_decimal : nt_rows_text)(&call->rows, nt_slice_of_buffer(text));
}

static int by_column(gconstpointer a, gconstpointer b, gpointer column)
{
    const json_t *first = *(json_t *const *)a, *second = *(json_t *const *)b;
    gint64 difference = nt_json_int(first, column) - nt_json_int(second, column);
    if (difference)
        return difference > 0 ? 1 : -1;
    return g_strcmp0(nt_json_text(first, column), nt_json_text(second, column));
}

gboolean nt_call_answer_entries(NtCall *call, const char *const *columns, const json_t *entries,
                                GError **error)
{
    static const char *const instants[] = {"time", "created", "expires", NULL};
    if (!nt_call_start_rows(call, columns, error))
        return FALSE;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (gsize i = 0; i < json_array_size(entries); i++)
        g_ptr_array_add(sorted, json_array_get(entries, i));
    g_ptr_array_sort_with_data(sorted, by_column, (gpointer)columns[0]);
    for (guint i = 0; i < sorted->len; i++) {
        for (const char *const *column = columns; *column; column++) {
            if (g_strv_contains(instants, *column))
                nt_call_put_time(call, nt_json_int(sorted->pdata[i], *column));
            else
                nt_call_put_value(call, json_object_get(sorted->pdata[i], *column));
        }
    }
    return TRUE;
}

void nt_call_note(NtCall *call, const char *name, json_t *fact)
{
    call->is_audited = TRUE;
    json_object_set_new(call->facts, name, fact);
}

static void move_to_overflow(NtCall *call)
{
    if (!call->overflow && !call->overflow_errno)
        call->overflow = nt_scratch_open(NULL);
    GString *answer = call->answer;
    if (!call->overflow_errno &&
        (!call->overflow || fwrite(answer->str, 1, answer->len, call->overflow) != answer->len ||
         fflush(call->overflow) != 0))
        call->overflow_errno = errno ? errno : EIO;
    g_string_truncate(answer, 0);
}

void nt_call_relieve(NtCall *call)
{
    if (call->answer->len > ANSWER_BYTES_IN_MEMORY)
        move_to_overflow(call);
}

void nt_call_summarise(NtCall *call, const char *name, gint64 count)
{
    json_object_set_new(call->summary, name, json_integer(count));
}

gboolean nt_call_finish(NtCall *call, GError **error)
{
    if (call->rows.columns)
        nt_call_summarise(call, "rows", (gint64)call->rows.count);
    if (call->overflow)
        move_to_overflow(call);
    return !call->overflow_errno ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink cannot hold the answer in %s: %s",
                   g_get_tmp_dir(), g_strerror(call->overflow_errno));
}
