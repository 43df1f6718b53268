#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/plain.h"

const NtCommand nt_command_devices = {
    .name = "devices",
    .arguments = "",
    .summary = "Show each device's last report, backlog, gaps and clock skew",
    .details = "The backlog, the refused files and the skew are those of the device's agent.",
    .run = nt_plain_list,
    .lists = TRUE,
    .path = "/v1/devices",
};

const NtCommand nt_command_gaps = {
    .name = "gaps",
    .arguments = "[DEVICE]",
    .summary = "List the periods for which a device's data may be missing",
    .details = "An empty \"from\" means any earlier time, and an empty \"to\" means until now.",
    .run = nt_plain_list,
    .lists = TRUE,
    .path = "/v1/gaps",
    .parameter = "device",
};

const NtCommand nt_command_devices_set = {
    .name = "devices set",
    .arguments = "NAME",
    .summary = "Register a device's kind, label, branch or status, from a time on",
    .details = "A first kind, label or branch with no --from also holds for the device's past.",
    .run = nt_plain_post,
    .options = {{"kind", "KIND", "Such as atm, counter or sorter"},
                {"label", "TEXT", "What people call it"},
                {"branch", "NAME", "Where it stands"},
                {"status", "STATUS", "in-service or out-of-service"},
                {"from", "TIME", "When the change holds from (now)"}},
    .path = "/v1/devices/set",
    .parameter = "device",
};

static gboolean set_alias(NtRun *run, GError **error)
{
    json_object_set_new(run->options, "id", nt_json_string(run->arguments[1]));
    return nt_plain_post(run, error);
}

const NtCommand nt_command_devices_alias = {
    .name = "devices alias",
    .arguments = "NAME ID",
    .summary = "Show what is reported under another id as this device's",
    .details = "The period replaces any of the same device and id that it overlaps.",
    .run = set_alias,
    .options = {NT_PERIOD_OPTIONS, {"remove", NULL, "Take the alias away for all time"}},
    .path = "/v1/devices/alias",
    .parameter = "device",
};

const NtCommand nt_command_devices_history = {
    .name = "devices history",
    .arguments = "NAME",
    .summary = "Show a device's registered changes and aliases",
    .run = nt_plain_list,
    .lists = TRUE,
    .path = "/v1/devices/history",
    .parameter = "device",
};

const NtCommand nt_command_branches = {
    .name = "branches",
    .arguments = "",
    .summary = "List the registered branches, and how many devices each has today",
    .run = nt_plain_list,
    .lists = TRUE,
    .path = "/v1/branches",
};
