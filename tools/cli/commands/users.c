#include "tools/cli/commands/commands.h"
#include "tools/cli/password.h"
#include "tools/cli/plain.h"

static gboolean post_with_password(NtRun *run, GError **error)
{
    g_autoptr(json_t) body = json_object();
    return nt_password_read(body, "password", "The user's password: ", TRUE, error) &&
           nt_plain_post_body(run, body, error);
}

static gboolean set(NtRun *run, GError **error)
{
    return json_object_del(run->options, "password") == 0 ? post_with_password(run, error)
                                                          : nt_plain_post(run, error);
}

const NtCommand nt_command_users = {
    .name = "users",
    .arguments = "",
    .summary = "List the users",
    .run = nt_plain_list,
    .path = "/v1/users",
    .lists = TRUE,
};

const NtCommand nt_command_users_add = {
    .name = "users add",
    .arguments = "NAME",
    .summary = "Add a user",
    .details = "The password comes from the terminal, or from standard input.",
    .run = post_with_password,
    .path = "/v1/users/add",
    .parameter = "name",
    .options = {{"role", "ROLE", "teller (the default), auditor or administrator"}},
};

const NtCommand nt_command_users_set = {
    .name = "users set",
    .arguments = "NAME",
    .summary = "Change a user's role or password, or enable one",
    .details = "It also lifts the throttle that wrong passwords put on the user.",
    .run = set,
    .path = "/v1/users/set",
    .parameter = "name",
    .options = {{"role", "ROLE", "teller, auditor or administrator"},
                {"password", NULL, "Read a new password from the terminal or standard input"},
                {"enable", NULL, "Let a disabled user in again"}},
};

const NtCommand nt_command_users_disable = {
    .name = "users disable",
    .arguments = "NAME",
    .summary = "Refuse a user's password and tokens",
    .run = nt_plain_post,
    .path = "/v1/users/disable",
    .parameter = "name",
};
