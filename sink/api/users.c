#include "lib/base/error.h"
#include "sink/access/lockout.h"
#include "sink/access/passwords.h"
#include "sink/api/routes.h"

static gboolean answer_users(NtCall *call, GError **error)
{
    static const char *const columns[] = {"name", "role", "state", "has_password", NULL};
    g_autoptr(json_t) users = nt_registry_list(call->sink->tables->store, NT_KIND_USER, error);
    for (gsize i = 0; i < json_array_size(users); i++) {
        json_t *user = json_array_get(users, i);
        json_object_update_new(user,
                               json_pack("{ss sb}", "state",
                                         nt_json_true(user, "disabled") ? "disabled" : "enabled",
                                         "has_password", nt_json_text(user, "password") != NULL));
    }
    return users && nt_call_answer_entries(call, columns, users, error);
}

static gboolean create(json_t *entry, gpointer user, GError **error)
{
    if (json_object_size(entry))
        return nt_fail(error, NT_ERROR_CONFLICT, "user \"%s\" exists already",
                       nt_json_text(user, "name"));
    return json_object_update(entry, user) == 0;
}

static gboolean answer_add(NtCall *call, GError **error)
{
    g_autoptr(json_t) body = nt_call_secret_body(call, error);
    const char *name = body ? nt_call_required(call, "name", error) : NULL;
    const char *role = nt_call_text(call, "role");
    g_autoptr(json_t) user =
        json_pack("{ss* ss}", "name", name, "role", role ? role : nt_role_names[NT_ROLE_TELLER]);
    role = nt_json_text(user, "role");
    return name && nt_user_name_check(name, error) && nt_role_check(role, error) &&
           nt_password_set(user, nt_json_text(body, "password"), error) &&
           nt_directory_edit(call->sink->directory, NT_KIND_USER, name, create, user, error) &&
           nt_call_say(call, "Added %s as %s.", name, role);
}

static gboolean answer_set(NtCall *call, GError **error)
{
    g_autoptr(json_t) body = nt_call_secret_body(call, error), changes = json_object();
    const char *name = body ? nt_call_required(call, "name", error) : NULL;
    const char *role = nt_call_text(call, "role"), *password = nt_json_text(body, "password");
    gboolean enable = FALSE;
    if (!name || !nt_call_flag(call, "enable", &enable, error) ||
        (role && !nt_role_check(role, error)) ||
        (password && !nt_password_set(changes, password, error)))
        return FALSE;
    if (role)
        json_object_set_new(changes, "role", json_string(role));
    if (enable)
        json_object_set_new(changes, "disabled", json_false());
    if (password)
        nt_call_note(call, "password_set", json_true());
    if (json_object_size(changes) == 0)
        return nt_fail(error, NT_ERROR_INVALID, "nothing to change: give role, enable or password");
    return nt_change_without_lockout(call->sink, NT_KIND_USER, name, changes, error) &&
           nt_password_forgive(call->sink, name, error) && nt_call_say(call, "Changed %s.", name);
}

static gboolean answer_disable(NtCall *call, GError **error)
{
    const char *name = nt_call_required(call, "name", error);
    g_autofree char *stamp = nt_token_generate();
    g_autoptr(json_t) changes = json_pack("{sb ss}", "disabled", TRUE, "stamp", stamp);
    return name && nt_change_without_lockout(call->sink, NT_KIND_USER, name, changes, error) &&
           nt_call_say(call, "Disabled %s.", name);
}

const NtRoute nt_users_routes[] = {
    {"GET", "/v1/users", NT_ROLE_ADMINISTRATOR, answer_users, "format", 0},
    {"POST", "/v1/users/add", NT_ROLE_ADMINISTRATOR, answer_add, "name role",
     NT_SECRET_BODY_BYTES_MAX},
    {"POST", "/v1/users/set", NT_ROLE_ADMINISTRATOR, answer_set, "name role enable",
     NT_SECRET_BODY_BYTES_MAX},
    {"POST", "/v1/users/disable", NT_ROLE_ADMINISTRATOR, answer_disable, "name", 0},
    {0},
};
