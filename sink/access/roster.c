#include "sink/access/roster.h"

#include "lib/base/error.h"
#include "sink/access/aliases.h"
#include "sink/access/members.h"
#include "sink/access/passwords.h"

enum {
    WRITERS = 16 /* so that entries share syncs */
};

typedef struct {
    const char *name, *noun;
    NtKind kind;
    NtEditFunc enrol;
} Group;

static const Group groups[] = {
    {"branches", "branch", NT_KIND_BRANCH, nt_enrol_branch},
    {"devices", "device", NT_KIND_DEVICE, nt_enrol_device},
    {"agents", "agent", NT_KIND_AGENT, nt_enrol_agent},
    {"users", "user", NT_KIND_USER, nt_enrol_user},
};

static gboolean name_member(const Group *group, const char *name, const json_t *member,
                            GError **error)
{
    const char *place = nt_json_text(member, "place");
    g_prefix_error(error, "%.300s%s%s \"%.100s\": ", place ? place : "", place ? ": " : "",
                   group->noun, name);
    return FALSE;
}

static gboolean check_secret(const Group *group, const json_t *member, GError **error)
{
    if (group->kind == NT_KIND_USER)
        return nt_password_check(nt_json_text(member, "first_password"), error);
    return group->kind != NT_KIND_AGENT || json_object_get(member, "key") ||
           nt_fail(error, NT_ERROR_INVALID, "a new agent needs a key");
}

/* Tries each edit on a copy. */
static gboolean check_group(NtSink *sink, const Group *group, json_t *members, gboolean only_check,
                            json_t *outcome, GError **error)
{
    json_t *added = json_array(), *changed = json_array(), *member;
    json_object_set_new(json_object_get(outcome, "new"), group->name, added);
    json_object_set_new(json_object_get(outcome, "changed"), group->name, changed);
    if (json_object_size(members) == 0)
        return TRUE;
    g_autoptr(json_t) entries = nt_registry_by_name(sink->tables->store, group->kind, error);
    if (!entries)
        return FALSE;
    const char *name;
    json_object_foreach (members, name, member) {
        json_t *held = json_object_get(entries, name);
        g_autoptr(json_t) entry = held ? json_deep_copy(held) : json_object();
        gboolean is_object = json_object_set_new(member, "name", json_string(name)) == 0 ||
                             nt_fail(error, NT_ERROR_INVALID, "expected an object");
        if (!is_object || !group->enrol(entry, member, error) ||
            (!held && !only_check && !check_secret(group, member, error)))
            return name_member(group, name, member, error);
        if (!json_equal(held, entry))
            json_array_append_new(changed, json_string(name));
        if (!held)
            json_array_append_new(added, json_string(name));
        if (nt_json_true(entry, "revoked"))
            json_array_append_new(json_object_get(outcome, "revoked"), json_string(name));
    }
    return TRUE;
}

typedef struct {
    NtSink *sink;
    const Group *group;
    GError *error; /* the first */
} Writing;

static void write_member(gpointer member, gpointer user_data)
{
    Writing *writing = user_data;
    const Group *group = writing->group;
    const char *name = nt_json_text(member, "name");
    GError *fault = NULL;
    if (g_atomic_pointer_get(&writing->error))
        return;
    if ((group->kind != NT_KIND_USER ||
         nt_password_set(member, nt_json_text(member, "first_password"), &fault)) &&
        nt_directory_edit(writing->sink->directory, group->kind, name, group->enrol, member,
                          &fault))
        return;
    name_member(group, name, member, &fault);
    if (!g_atomic_pointer_compare_and_exchange(&writing->error, NULL, fault))
        g_error_free(fault);
}

static gboolean write_group(NtSink *sink, const Group *group, json_t *members, const json_t *names,
                            GError **error)
{
    Writing writing = {sink, group, NULL};
    /* One at a time leaves logins a turn at hashing. */
    GThreadPool *pool = g_thread_pool_new(write_member, &writing,
                                          group->kind == NT_KIND_USER ? 1 : WRITERS, FALSE, NULL);
    for (gsize i = 0; i < json_array_size(names); i++)
        g_thread_pool_push(
            pool, json_object_get(members, json_string_value(json_array_get(names, i))), NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    return nt_pass_on(TRUE, writing.error, error);
}

json_t *nt_roster_enrol(NtSink *sink, json_t *roster, gboolean only_check, GError **error)
{
    g_autoptr(json_t) outcome = json_pack("{s{} s{} s[]}", "new", "changed", "revoked");
    g_autoptr(NtAtlas) atlas = nt_atlas_cache_get(sink->atlas, error);
    if (!atlas)
        return NULL;
    const char *name;
    json_t *agent;
    json_object_foreach (json_object_get(roster, "agents"), name, agent)
        nt_agent_add_aliases(agent, name, atlas);
    const Group *end = groups + G_N_ELEMENTS(groups);
    for (const Group *group = groups; group < end; group++)
        if (!check_group(sink, group, json_object_get(roster, group->name), only_check, outcome,
                         error))
            return NULL;
    for (const Group *group = groups; group < end && !only_check; group++)
        if (!write_group(sink, group, json_object_get(roster, group->name),
                         json_object_get(json_object_get(outcome, "changed"), group->name), error))
            return NULL;
    return only_check || nt_atlas_cache_outdate(sink->atlas, error) ? g_steal_pointer(&outcome)
                                                                    : NULL;
}
