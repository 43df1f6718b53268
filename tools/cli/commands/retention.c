#include "tools/cli/commands/commands.h"
#include "tools/cli/plain.h"

const NtCommand nt_command_retention_preview = {
    .name = "retention preview",
    .arguments = "",
    .summary = "Count what retention would delete now, and delete nothing",
    .run = nt_plain_post,
    .options = {{"days", "N", "Try this period in place of the sink's retention.days"}},
    .path = "/v1/retention/preview",
};

const NtCommand nt_command_retention_run = {
    .name = "retention run",
    .arguments = "",
    .summary = "Delete now what is past the sink's retention.days",
    .details = "The sink also does so by itself, once a day.",
    .run = nt_plain_post,
    .options = {{"accept-clock", NULL, "The sink's clock is right, although it has jumped ahead"}},
    .path = "/v1/retention/run",
};
