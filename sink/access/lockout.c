#include "sink/access/lockout.h"

#include "lib/base/error.h"
#include "sink/access/users.h"

static gboolean can_administer(const json_t *user)
{
    return nt_user_role(user) == NT_ROLE_ADMINISTRATOR && !nt_json_true(user, "disabled");
}

/* Looks at the registry as it would be with `changes`. */
static gboolean check_way_in(NtStore *store, NtKind kind, const char *name, json_t *changes,
                             GError **error)
{
    g_autoptr(json_t) users = nt_registry_by_name(store, NT_KIND_USER, error);
    g_autoptr(json_t) tokens =
        users ? nt_registry_index(store, NT_KIND_TOKEN, "digest", error) : NULL;
    if (!tokens)
        return FALSE;
    json_object_update(json_object_get(kind == NT_KIND_USER ? users : tokens, name), changes);
    const char *key;
    json_t *entry;
    json_object_foreach (users, key, entry)
        if (can_administer(entry) && nt_json_text(entry, "password"))
            return TRUE;
    json_object_foreach (tokens, key, entry) {
        const json_t *user = json_object_get(users, nt_json_text(entry, "user"));
        if (can_administer(user) && !nt_json_int(entry, "expires") && nt_token_works(entry, user))
            return TRUE;
    }
    return nt_fail(error, NT_ERROR_CONFLICT,
                   "that would lock out the last administrator; first give one a password");
}

gboolean nt_change_without_lockout(NtSink *sink, NtKind kind, const char *name, json_t *changes,
                                   GError **error)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    NtStore *store = sink->tables->store;
    g_autoptr(json_t) before = NULL;
    if (!nt_registry_get(store, kind, name, &before, error))
        return FALSE;
    if (!before)
        return nt_fail(error, NT_ERROR_NOT_FOUND, "there is no %s \"%.64s\"",
                       kind == NT_KIND_USER ? "user" : "token", name);
    if (nt_json_int(before, "expires"))
        return nt_directory_update(sink->directory, kind, name, changes, error);
    if (!check_way_in(store, kind, name, changes, error) ||
        !nt_directory_update(sink->directory, kind, name, changes, error))
        return FALSE;
    /* Another sink may have shut the other way in meanwhile. */
    if (check_way_in(store, kind, name, changes, error))
        return TRUE;
    g_autoptr(json_t) undo = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (changes, key, value) {
        json_t *held = json_object_get(before, key);
        json_object_set(undo, key, held ? held : json_null());
    }
    nt_directory_update(sink->directory, kind, name, undo, NULL);
    return FALSE;
}
