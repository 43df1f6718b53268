#include "sink/access/first_members.h"

#include "lib/table/registry.h"
#include "sink/access/users.h"

/* An array of [kind, name, entry]. */
static json_t *first_members(const NtSinkConfig *config)
{
    const char *user = config->first_user, *digest = config->first_token_digest;
    const char *agent = config->first_agent;
    json_t *members = json_array();
    if (user) {
        json_array_append_new(members, json_pack("[is{ss ss}]", NT_KIND_USER, user, "name", user,
                                                 "role", nt_role_names[NT_ROLE_ADMINISTRATOR]));
        json_array_append_new(members, json_pack("[is{ss ss}]", NT_KIND_TOKEN, digest, "digest",
                                                 digest, "user", user));
    }
    if (agent)
        json_array_append_new(members,
                              json_pack("[is{ss s[s] sb}]", NT_KIND_AGENT, agent, "name", agent,
                                        "keys", config->first_agent_key, "any_device", TRUE));
    return members;
}

gboolean nt_enrol_first_members(NtStore *store, const NtSinkConfig *config, GError **error)
{
    g_autoptr(json_t) members = first_members(config);
    for (gsize i = 0; i < json_array_size(members); i++) {
        int kind;
        const char *name;
        json_t *entry;
        json_unpack(json_array_get(members, i), "[iso]", &kind, &name, &entry);
        if (!nt_registry_ensure(store, kind, name, entry, error))
            return FALSE;
    }
    return TRUE;
}

gboolean nt_is_first_member(const NtSinkConfig *config, NtSlice entry)
{
    g_autoptr(json_t) parsed = nt_json_parse(entry, NULL);
    g_autoptr(json_t) members = parsed ? first_members(config) : NULL;
    for (gsize i = 0; i < json_array_size(members); i++)
        if (json_equal(parsed, json_array_get(json_array_get(members, i), 2)))
            return TRUE;
    return FALSE;
}
