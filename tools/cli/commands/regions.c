#include "tools/cli/commands/commands.h"
#include "tools/cli/plain.h"

const NtCommand nt_command_regions = {
    .name = "regions",
    .arguments = "",
    .summary = "Count the sightings in each region of the notes table",
    .details = "It reads the whole table. Partly read serials lie in another and are not counted.",
    .run = nt_plain_list,
    .path = "/v1/regions",
    .lists = TRUE,
};
