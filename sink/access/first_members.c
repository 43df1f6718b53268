#include "sink/access/first_members.h"

#include "lib/table/registry.h"
#include "sink/access/users.h"

gboolean nt_enrol_first_members(NtStore *store, const NtSinkConfig *config, GError **error)
{
    if (config->first_user) {
        g_autoptr(json_t) user = json_pack("{ss ss}", "name", config->first_user, "role",
                                           nt_role_names[NT_ROLE_ADMINISTRATOR]);
        g_autoptr(json_t) token =
            json_pack("{ss ss}", "digest", config->first_token_digest, "user", config->first_user);
        if (!nt_registry_ensure(store, NT_KIND_USER, config->first_user, user, error) ||
            !nt_registry_ensure(store, NT_KIND_TOKEN, config->first_token_digest, token, error))
            return FALSE;
    }
    if (!config->first_agent)
        return TRUE;
    g_autoptr(json_t) agent = json_pack("{ss s[s] sb}", "name", config->first_agent, "keys",
                                        config->first_agent_key, "any_device", TRUE);
    return nt_registry_ensure(store, NT_KIND_AGENT, config->first_agent, agent, error);
}
