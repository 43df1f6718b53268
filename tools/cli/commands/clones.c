#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/listing.h"

static gboolean list_clones(NtRun *run, GError **error)
{
    json_object_set_new(run->options, "limit", json_string("10000"));
    g_autoptr(json_t) summary = nt_listing_run(run, "/v1/clones", error);
    if (!summary)
        return FALSE;
    g_printerr("%ld findings\n", (long)nt_json_int(summary, "rows"));
    if (nt_json_int(summary, "doubtful_left_out"))
        g_printerr("%ld more where real notes share serials; --doubtful lists them\n",
                   (long)nt_json_int(summary, "doubtful_left_out"));
    return TRUE;
}

const NtCommand nt_command_clones = {
    .name = "clones",
    .arguments = "",
    .summary = "Report notes seen in two places at once, or twice in one payout",
    .details = "A finding is listed if either of its sightings passes the filters.",
    .run = list_clones,
    .options = {{"speed", "KM/H", "The fastest travel between branches with coordinates (300)"},
                {"minutes", "N", "The least time between other branches (10)"},
                {"doubtful", NULL, "Add currencies in which real notes share serials"},
                NT_FILTER_OPTIONS},
    .lists = TRUE,
};
