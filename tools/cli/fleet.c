#include "tools/cli/commands.h"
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
