#include "lib/base/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/listing.h"
#include "tools/cli/plain.h"

static gboolean list(NtRun *run, GError **error)
{
    if (!nt_run_option(run, "limit"))
        return nt_plain_list(run, error);
    nt_listing_set_format(run, run->options);
    g_autoptr(NtReply) reply =
        nt_client_call(run->client, run->command->path, run->options, NULL, error);
    if (!reply || !nt_listing_print(run, reply, error))
        return FALSE;
    g_autoptr(json_t) summary = nt_reply_summary(reply);
    if (nt_json_int(summary, "rows") == 0)
        run->status = NT_EXIT_NOTHING_FOUND;
    return TRUE;
}

static gboolean verify(NtRun *run, GError **error)
{
    const char *path = nt_run_option(run, "against");
    char *text = NULL;
    gsize len = 0;
    if (path && !g_file_get_contents(path, &text, &len, error))
        return FALSE;
    g_autoptr(GBytes) kept = g_bytes_new_take(text, len);
    if (path && len == 0)
        return nt_fail(error, NT_ERROR_INVALID, "%s is empty", path);
    g_autoptr(json_t) parameters = json_object();
    nt_listing_set_format(run, parameters);
    g_autoptr(NtReply) reply =
        nt_client_call(run->client, "/v1/audit-log/verify", parameters, kept, error);
    if (!reply || !nt_listing_print(run, reply, error))
        return FALSE;

    g_autoptr(json_t) summary = nt_reply_summary(reply);
    if (nt_json_int(summary, "tampered"))
        return nt_fail(error, NT_ERROR_CORRUPT, "%ld of %ld chains were tampered with",
                       (long)nt_json_int(summary, "tampered"), (long)nt_json_int(summary, "rows"));
    g_printerr("%ld entries in %ld chains are intact, checked against %ld kept heads.\n"
               "Keep this report elsewhere, and give it to the next check with --against.\n"
               "Of entries newer than the heads that you kept, this check cannot detect:\n"
               "- that the store was put back to an earlier state, or entries were removed along\n"
               "  with every record of where their chain ends;\n"
               "- the removal of the last commit of a sink that crashed or runs elsewhere;\n"
               "- a rewrite by someone who holds the sink's key.\n",
               (long)nt_json_int(summary, "entries"), (long)nt_json_int(summary, "rows"),
               (long)nt_json_int(summary, "heads_given"));
    return TRUE;
}

const NtCommand nt_command_audit_log = {
    .name = "audit-log",
    .arguments = "",
    .summary = "List queries, logins and administrative acts, newest first",
    .run = list,
    .path = "/v1/audit-log",
    .options = {{"user", "NAME", "Only this user's"},
                {"from", "TIME", "Such as 2026-03-01 or 2026-03-01T09:30:00"},
                {"to", "TIME", "Included; a date means the end of that day"},
                {"limit", "N", "Only the newest N, up to 10000"}},
    .lists = TRUE,
};

const NtCommand nt_command_audit_log_verify = {
    .name = "audit-log verify",
    .arguments = "",
    .summary = "Check that no entry of the audit log was altered or removed",
    .details = "The exit status is 2 if one was.",
    .run = verify,
    .options = {{"against", "FILE", "An earlier report, whose heads the log must still reach"}},
    .lists = TRUE,
};
