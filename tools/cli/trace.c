#include "lib/base/error.h"
#include "tools/cli/commands.h"
#include "tools/cli/evidence.h"
#include "tools/cli/listing.h"

static gboolean trace(NtRun *run, GError **error)
{
    /* A serial typed with spaces needs no quotes. */
    g_autofree char *serial = g_strjoinv(" ", run->arguments);
    json_object_set_new(run->options, "serial", nt_json_string(serial));
    json_object_set_new(run->options, "limit", json_string("10000"));
    g_autoptr(json_t) summary = nt_listing_run(run, "/v1/trace", error);
    if (!summary)
        return FALSE;

    if (run->status == NT_EXIT_NOTHING_FOUND)
        g_printerr("%s: not found\n", serial);
    else if (nt_run_option(run, "near"))
        g_printerr("%ld exact, %ld possible, %ld near\n", (long)nt_json_int(summary, "exact"),
                   (long)nt_json_int(summary, "possible"), (long)nt_json_int(summary, "near"));
    else
        g_printerr("%ld exact, %ld possible\n", (long)nt_json_int(summary, "exact"),
                   (long)nt_json_int(summary, "possible"));
    nt_evidence_print(summary);
    return TRUE;
}

const NtCommand nt_command_trace = {
    .name = "trace",
    .arguments = "SERIAL...",
    .summary = "Show a note's history, newest first",
    .details = "A capture with up to three unread characters that fit is shown as \"possible\".\n"
               "The serial may be typed in lower case or with spaces.",
    .run = trace,
    .options = {{"near", NULL, "Add captures that differ in one character, likely misreads first"}},
    .lists = TRUE,
};
