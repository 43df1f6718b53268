#include "lib/base/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/listing.h"

static gboolean verify(NtRun *run, GError **error)
{
    nt_listing_set_format(run, run->options);
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    g_autoptr(NtReply) reply =
        nt_client_call(run->client, "/v1/verify", run->options, nothing, error);
    if (!reply || !nt_listing_print(run, reply, error))
        return FALSE;
    g_autoptr(json_t) summary = nt_reply_summary(reply);
    long problems = (long)nt_json_int(summary, "problems");
    long repaired = (long)nt_json_int(summary, "repaired");
    g_printerr("%ld journal chunks and %ld cells checked: %ld problems, %ld repaired\n",
               (long)nt_json_int(summary, "chunks"), (long)nt_json_int(summary, "cells"), problems,
               repaired);
    if (problems > repaired)
        run->status = NT_EXIT_ERROR;
    return TRUE;
}

const NtCommand nt_command_verify = {
    .name = "verify",
    .arguments = "",
    .summary = "Check the notes table and the indexes against the journal",
    .details =
        "It reads the whole store while ingest goes on, and exits with 2 if a problem remains.",
    .run = verify,
    .options = {{"repair", NULL, "Write missing cells again from the journal"}},
    .lists = TRUE,
};
