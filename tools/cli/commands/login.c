#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/password.h"
#include "tools/cli/plain.h"

#include <errno.h>
#include <glib/gstdio.h>

static json_t *ask_who(NtClient *client, GError **error)
{
    g_autoptr(NtReply) reply = nt_client_call(client, "/v1/me", NULL, NULL, error);
    return reply ? nt_json_parse(nt_slice_of_buffer(reply->body), error) : NULL;
}

/* The file may hold the only way in of the first administrator. */
static gboolean check_replaceable(NtClient *client, GError **error)
{
    if (!g_file_test(client->token_file, G_FILE_TEST_EXISTS))
        return TRUE;
    GError *fault = NULL;
    g_autoptr(json_t) holder = ask_who(client, &fault);
    if (g_error_matches(fault, NT_ERROR, NT_ERROR_DENIED))
        g_clear_error(&fault);
    if (!holder)
        return nt_pass_on(TRUE, fault, error);
    return nt_json_true(holder, "has_password") ||
           nt_fail(error, NT_ERROR_CONFLICT,
                   "%s holds the token of %s, who has no password and could not log in again; "
                   "run \"notetrail password\" first, or use another token_file",
                   client->token_file, nt_json_text(holder, "user"));
}

static gboolean login(NtRun *run, GError **error)
{
    g_autoptr(json_t) body = json_pack("{so}", "user", nt_json_string(run->arguments[0]));
    if (!check_replaceable(run->client, error) ||
        !nt_password_read(body, "password", "Password: ", FALSE, error))
        return FALSE;
    g_autoptr(json_t) answer = nt_client_post(run->client, "/v1/login", NULL, body, error);
    if (!answer || !nt_secret_save(run->client->token_file, nt_json_text(answer, "token"), error))
        return FALSE;
    g_printerr("Logged in as %s (%s).\n", run->arguments[0], nt_json_text(answer, "role"));
    return TRUE;
}

static gboolean logout(NtRun *run, GError **error)
{
    const char *path = run->client->token_file;
    GError *fault = NULL;
    if (!check_replaceable(run->client, error))
        return FALSE;
    if (!nt_plain_post(run, &fault) && g_error_matches(fault, NT_ERROR, NT_ERROR_DENIED))
        g_clear_error(&fault); /* it had ended already */
    return nt_pass_on(TRUE, fault, error) &&
           (g_unlink(path) == 0 ||
            nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s", path, g_strerror(errno)));
}

static gboolean password(NtRun *run, GError **error)
{
    g_autoptr(json_t) user = ask_who(run->client, error), body = json_object();
    return user &&
           (!nt_json_true(user, "has_password") ||
            nt_password_read(body, "current", "Current password: ", FALSE, error)) &&
           nt_password_read(body, "password", "New password: ", TRUE, error) &&
           nt_plain_post_body(run, body, error);
}

const NtCommand nt_command_login = {
    .name = "login",
    .arguments = "USER",
    .summary = "Log in, and write the token file",
    .details = "The password comes from the terminal, or from standard input.",
    .run = login,
    .without_login = TRUE,
};

const NtCommand nt_command_logout = {
    .name = "logout",
    .arguments = "",
    .summary = "Revoke the token in the token file, and delete the file",
    .run = logout,
    .path = "/v1/logout",
};

const NtCommand nt_command_password = {
    .name = "password",
    .arguments = "",
    .summary = "Change your own password",
    .details = "On standard input, give the current one, if you have one, and then the new one.",
    .run = password,
    .path = "/v1/password",
};
