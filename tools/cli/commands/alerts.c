#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/plain.h"

const NtCommand nt_command_alerts = {
    .name = "alerts",
    .arguments = "",
    .summary = "List alerts, newest sighting first",
    .run = nt_plain_list,
    .options = {{"kind", "KIND", "watchlist, or device for one id from two agents"},
                {"list", "NAME", "Only hits on this watchlist"},
                {"state", "STATE", "open or acknowledged"},
                NT_PERIOD_OPTIONS},
    .path = "/v1/alerts",
    .lists = TRUE,
};

const NtCommand nt_command_alerts_acknowledge = {
    .name = "alerts acknowledge",
    .arguments = "KEY",
    .summary = "Record that an alert has been dealt with",
    .run = nt_plain_post,
    .options = {{"comment", "TEXT", "What was done"}},
    .path = "/v1/alerts/acknowledge",
    .parameter = "key",
};
