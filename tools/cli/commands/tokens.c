#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/plain.h"

static gboolean create(NtRun *run, GError **error)
{
    g_autofree char *path = g_strdup(nt_run_option(run, "output"));
    if (!path)
        return nt_fail(error, NT_ERROR_INVALID, "name the token's file: --output FILE");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return nt_fail(error, NT_ERROR_CONFLICT, "%s exists already; nothing was changed", path);
    json_object_del(run->options, "output");
    json_object_set_new(run->options, "label", nt_json_string(run->arguments[0]));
    g_autoptr(json_t) answer =
        nt_client_post(run->client, "/v1/tokens/create", run->options, NULL, error);
    if (!answer)
        return FALSE;
    g_print("%s\n", nt_json_text(answer, "id"));
    return nt_secret_save(path, nt_json_text(answer, "token"), error);
}

const NtCommand nt_command_tokens = {
    .name = "tokens",
    .arguments = "",
    .summary = "List your tokens; an administrator sees everyone's",
    .run = nt_plain_list,
    .path = "/v1/tokens",
    .lists = TRUE,
};

const NtCommand nt_command_tokens_create = {
    .name = "tokens create",
    .arguments = "LABEL",
    .summary = "Make a token for a script or a device, and print its id",
    .run = create,
    .options = {{"output", "FILE", "The new file that gets the token (required)"},
                {"user", "NAME", "Whose role and name it carries (yours)"},
                {"device", "NAME", "Make it good only for posting this device's captures"},
                {"days", "N", "How long it works (until it is revoked)"}},
};

const NtCommand nt_command_tokens_revoke = {
    .name = "tokens revoke",
    .arguments = "ID",
    .summary = "Revoke a token",
    .run = nt_plain_post,
    .path = "/v1/tokens/revoke",
    .parameter = "id",
};
