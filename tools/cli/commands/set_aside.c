#include "lib/base/error.h"
#include "lib/note/timestamp.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/listing.h"
#include "tools/cli/plain.h"

#include <errno.h>
#include <unistd.h>

static gboolean write_bytes(NtRun *run, GError **error)
{
    if (isatty(STDOUT_FILENO))
        return nt_fail(error, NT_ERROR_INVALID, "send the bytes to a file or a pipe");
    g_autoptr(NtReply) reply =
        nt_client_call(run->client, "/v1/set-aside/bytes", run->options, NULL, error);
    return reply &&
           (fwrite(reply->body->str, 1, reply->body->len, stdout) == reply->body->len ||
            nt_fail(error, NT_ERROR_UNAVAILABLE, "standard output: %s", g_strerror(errno)));
}

static gboolean show(NtRun *run, GError **error)
{
    static const char *const names[] = {"id",     "agent", "signed", "stream",
                                        "number", "bytes", "reason", "breaks"};
    json_object_set_new(run->options, "id", nt_json_string(run->arguments[0]));
    if (json_object_del(run->options, "raw") == 0)
        return write_bytes(run, error);
    g_autoptr(json_t) facts = nt_listing_run(run, "/v1/set-aside/records", error);
    if (!facts)
        return FALSE;
    run->status = NT_EXIT_DONE;
    char time[NT_TIME_TEXT_BYTES];
    gint64 time_ms = nt_json_int(facts, "time");
    nt_time_format(time_ms, nt_time_zone_offset_minutes(run->client->zone, time_ms), time);
    g_printerr("time: %s\n", time);
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GString) value = g_string_new(NULL);
        nt_json_put(value, json_object_get(facts, names[i]));
        if (value->len)
            g_printerr("%s: %s\n", names[i], value->str);
    }
    return TRUE;
}

const NtCommand nt_command_set_aside = {
    .name = "set-aside",
    .arguments = "",
    .summary = "List the events that could not be stored whole, and why",
    .run = nt_plain_list,
    .path = "/v1/set-aside",
    .lists = TRUE,
};

const NtCommand nt_command_set_aside_show = {
    .name = "set-aside show",
    .arguments = "ID",
    .summary = "Show an event's facts, and its records or where it breaks",
    .details = "Anyone may have sent the records of an event that is not signed.",
    .run = show,
    .options = {{"raw", NULL, "Write the event's bytes instead"}},
    .lists = TRUE,
};

const NtCommand nt_command_set_aside_replay = {
    .name = "set-aside replay",
    .arguments = "[ID]",
    .summary = "Try to store an event again",
    .run = nt_plain_post,
    .path = "/v1/set-aside/replay",
    .parameter = "id",
    .options = {{"all", NULL, "Every event"}},
};

const NtCommand nt_command_set_aside_discard = {
    .name = "set-aside discard",
    .arguments = "ID",
    .summary = "Delete a set-aside event",
    .details = "An agent that has no receipt for it keeps its copy, and offers it again.",
    .run = nt_plain_post,
    .path = "/v1/set-aside/discard",
    .parameter = "id",
};

const NtCommand nt_command_devices_pending = {
    .name = "devices pending",
    .arguments = "",
    .summary = "List the devices whose data waits for approval",
    .run = nt_plain_list,
    .path = "/v1/devices/pending",
    .lists = TRUE,
};

const NtCommand nt_command_devices_approve = {
    .name = "devices approve",
    .arguments = "DEVICE",
    .summary = "Let an agent report for a device, and store what waits",
    .run = nt_plain_post,
    .path = "/v1/devices/approve",
    .parameter = "device",
    .options = {{"agent", "NAME", "Needed unless exactly one agent has reported the device"}},
};
