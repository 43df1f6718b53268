#include "agent/commands/commands.h"
#include "agent/intake/refused.h"
#include "agent/metrics.h"
#include "agent/redact.h"
#include "agent/spool/summary.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/note/timestamp.h"
#include "lib/watch/index.h"
#include "lib/write/rows.h"

#include <glib/gstdio.h>
#include <jansson.h>

static json_t *text_value(const char *text)
{
    g_autofree char *redacted = text ? nt_redact(text) : NULL;
    return redacted ? json_string(redacted) : json_null();
}

static json_t *time_value(gint64 time_ms, GTimeZone *zone)
{
    if (time_ms <= 0 || time_ms > NT_TIME_MAX)
        return json_null();
    char text[NT_TIME_TEXT_BYTES];
    nt_time_format(time_ms - time_ms % 1000, nt_time_zone_offset_minutes(zone, time_ms), text);
    return json_string(text);
}

/* The fields, in the order to show them. */
static gint64 count_refused(const NtAgentSettings *settings, const NtSpoolSummary *spool)
{
    gint64 count = spool->inbox.refused_in_place;
    for (guint i = 0; i < settings->inboxes->len; i++)
        count += nt_refused_count(settings->inboxes->pdata[i], NULL, NULL);
    return count;
}

static json_t *describe(const NtAgentSettings *settings, const NtSpoolSummary *spool)
{
    gboolean running = nt_spool_is_claimed(settings->spool);
    gint64 age_seconds = MAX(nt_now_ms() - spool->oldest_received_ms, 0) / 1000;
    g_autofree char *loss =
        spool->blocks_lost ? nt_command_loss_advice(spool->damaged_spool) : NULL;
    const struct {
        const char *name;
        json_t *value;
    } fields[] = {
        {"agent", json_string(settings->name)},
        {"running", json_boolean(running)},
        {"backlog_records", json_integer(spool->backlog_records)},
        {"backlog_blocks", json_integer(spool->backlog_blocks)},
        {"backlog_bytes", json_integer(spool->backlog_bytes)},
        {"oldest_age_seconds", spool->backlog_blocks ? json_integer(age_seconds) : json_null()},
        {"last_confirmation", time_value(spool->confirmed_ms, settings->rules.zone)},
        {"last_error", text_value(spool->delivery_error)},
        {"next_retry", time_value(running ? spool->next_retry_ms : 0, settings->rules.zone)},
        {"set_aside_blocks", json_integer(spool->set_aside_blocks)},
        {"set_aside_reason", text_value(spool->set_aside_reason)},
        {"intake_error", text_value(spool->intake_error)},
        {"unfinished_files", json_integer(spool->inbox.unfinished)},
        {"unreadable_files", json_integer(spool->inbox.unreadable)},
        {"refused_files", json_integer(count_refused(settings, spool))},
        {"partly_bad_files", json_integer(spool->inbox.partly_bad)},
        {"bad_records", json_integer(spool->inbox.bad_records)},
        {"damaged_spool", text_value(loss ? loss : spool->damaged_spool)},
    };
    json_t *status = json_object();
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(status, fields[i].name, fields[i].value);
    return status;
}

static void describe_watchlist(const char *path, json_t *status)
{
    g_autoptr(NtWatchIndex) index = nt_watch_index_open(path, NULL);
    GStatBuf file;
    gboolean held = index && g_stat(path, &file) == 0;
    json_object_set_new(
        status, "watchlist_edition",
        held ? json_sprintf("%012" G_GINT64_MODIFIER "x", nt_watch_index_edition(index))
             : json_null());
    json_object_set_new(status, "watchlist_entries",
                        json_integer(held ? nt_watch_index_entries(index) : 0));
    json_object_set_new(status, "watchlist_age_seconds",
                        held ? json_integer(MAX(nt_now_ms() / 1000 - file.st_mtime, 0))
                             : json_null());
}

static char *plain_text(const json_t *value, const char *absent)
{
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    return g_strdup(json_is_string(value) ? json_string_value(value) : absent);
}

static void print_table(json_t *status)
{
    const char *name;
    json_t *value;
    json_object_foreach (status, name, value) {
        g_autofree char *label = g_strdelimit(g_strdup(name), "_", ' ');
        g_autofree char *text = plain_text(value, "-");
        g_print("%-23s%s\n", label, text);
    }
}

static void print_row(json_t *status, NtFormat format)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const char *name;
    json_t *value;
    json_object_foreach (status, name, value)
        g_ptr_array_add(columns, (gpointer)name);

    g_autoptr(GString) out = g_string_new(NULL);
    NtRows rows = nt_rows_start(out, format, (const char *const *)columns->pdata);
    json_object_foreach (status, name, value) {
        g_autofree char *text = plain_text(value, "");
        if (json_is_boolean(value) && format == NT_FORMAT_JSON)
            nt_rows_decimal(&rows, nt_slice_of_text(json_is_true(value) ? "true" : "false"));
        else
            (json_is_integer(value) ? nt_rows_decimal : nt_rows_text)(&rows,
                                                                      nt_slice_of_text(text));
    }
    g_print("%s", out->str);
}

int nt_agent_status(const char *config_path, char **argv)
{
    g_autofree char *format = NULL;
    const GOptionEntry options[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format,
         "table (the default), csv, json or prometheus", "FORMAT"},
        {0},
    };
    const NtCommandLine line = {
        "status", "Shows the backlog, the last confirmation and error, and the inbox's bad files.",
        options};
    g_autoptr(GError) error = NULL;
    g_autoptr(NtAgentSettings) settings = nt_command_begin(&line, config_path, argv, &error);
    if (!settings)
        return nt_command_fail(error);
    NtFormat chosen = NT_FORMAT_TABLE;
    gboolean as_metrics = format && g_ascii_strcasecmp(format, "prometheus") == 0;
    if (format && !as_metrics && !nt_format_parse(format, &chosen, NULL)) {
        nt_agent_log("--format must be table, csv, json or prometheus");
        return NT_EXIT_ERROR;
    }
    g_autoptr(NtSpool) spool = nt_command_open_spool(settings, &error);
    g_auto(NtSpoolSummary) summary = {0};
    if (!spool || !nt_spool_summarise(spool, &summary, &error))
        return nt_command_fail(error);

    if (as_metrics) {
        g_autofree char *metrics = nt_agent_metrics(settings, &summary);
        g_print("%s", metrics);
        return NT_EXIT_DONE;
    }
    json_t *status = describe(settings, &summary);
    describe_watchlist(settings->watchlist, status);
    if (chosen == NT_FORMAT_TABLE)
        print_table(status);
    else
        print_row(status, chosen);
    json_decref(status);
    return NT_EXIT_DONE;
}
