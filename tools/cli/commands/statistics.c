#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/plain.h"

const NtCommand nt_command_statistics = {
    .name = "statistics",
    .arguments = "",
    .summary = "Count notes, value, suspect rate and unread rate",
    .details = "Hours and days are those of the sink's time zone. Currencies are never added up.",
    .run = nt_plain_list,
    .options = {{"by", "GROUP", "bank (the default), branch or device"},
                {"per", "PERIOD", "hour, day (the default) or total"},
                NT_PERIOD_OPTIONS,
                {"device", "NAME", "Only this device"},
                {"branch", "NAME", "Only this branch"},
                {"currency", "CODE", "Only this currency"}},
    .lists = TRUE,
    .path = "/v1/statistics",
};
