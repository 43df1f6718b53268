#include "tools/cli/commands.h"
#include "tools/cli/listing.h"

static gboolean regions(NtRun *run, GError **error)
{
    g_autoptr(json_t) summary = nt_listing_run(run, "/v1/regions", error);
    return summary != NULL;
}

const NtCommand nt_command_regions = {
    .name = "regions",
    .arguments = "",
    .summary = "Count the sightings in each region of the notes table",
    .details = "It reads the whole table. Partly read serials lie in another and are not counted.",
    .run = regions,
    .lists = TRUE,
};
