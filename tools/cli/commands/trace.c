/* Trace and search. */
#include "lib/base/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/evidence.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/listing.h"

static gboolean find(NtRun *run, GError **error)
{
    /* A serial typed with spaces needs no quotes. */
    g_autofree char *typed = g_strjoinv(" ", run->arguments);
    if (run->arguments[0])
        json_object_set_new(run->options, run->command->parameter, nt_json_string(typed));
    json_object_set_new(run->options, "limit", json_string("10000"));
    g_autoptr(json_t) summary = nt_listing_run(run, run->command->path, error);
    if (!summary)
        return FALSE;

    long exact = (long)nt_json_int(summary, "exact");
    if (run->status == NT_EXIT_NOTHING_FOUND)
        g_printerr("%s%snot found", typed, *typed ? ": " : "");
    else
        g_printerr("%ld exact, %ld possible", exact, (long)nt_json_int(summary, "possible"));
    if (run->status == NT_EXIT_DONE && nt_run_option(run, "near"))
        g_printerr(", %ld near", (long)nt_json_int(summary, "near"));
    g_printerr("\n");
    if (exact == 0)
        nt_evidence_print(summary);
    return TRUE;
}

const NtCommand nt_command_trace = {
    .name = "trace",
    .arguments = "SERIAL...",
    .summary = "Show a note's history, newest first",
    .details = "A capture with up to three unread characters that fit is shown as \"possible\".\n"
               "The serial may be typed in lower case or with spaces.",
    .run = find,
    .options = {{"near", NULL, "Add captures that differ in one character, likely misreads first"},
                NT_FILTER_OPTIONS},
    .lists = TRUE,
    .writes_fsn = TRUE,
    .path = "/v1/trace",
    .parameter = "serial",
};

const NtCommand nt_command_search = {
    .name = "search",
    .arguments = "[PATTERN]",
    .summary = "Find sightings by pattern, prefix, suffix or range",
    .details = "? stands for any one character. * is the star of a replacement note.",
    .run = find,
    .options = {{"prefix", "TEXT", "Serials that start so"},
                {"suffix", "TEXT", "Serials that end so"},
                {"range", "FIRST..LAST", "Serials from the first to the last"},
                {"possible", NULL, "Add partly read captures that only may match"},
                NT_FILTER_OPTIONS},
    .lists = TRUE,
    .writes_fsn = TRUE,
    .path = "/v1/search",
    .parameter = "pattern",
};
