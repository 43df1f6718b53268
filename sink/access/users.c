#include "sink/access/users.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"

const char *const nt_role_names[] = {"nobody", "teller", "auditor", "administrator", NULL};

json_t *nt_user_of_token(NtDirectory *directory, const char *token, GError **error)
{
    g_autofree char *digest = nt_token_digest(token);
    g_autoptr(json_t) grant = NULL, user = NULL;
    if (!nt_directory_get(directory, NT_KIND_TOKEN, digest, &grant, error))
        return NULL;
    const char *name = nt_json_true(grant, "revoked") ? NULL : nt_json_text(grant, "user");
    if (name && !nt_directory_get(directory, NT_KIND_USER, name, &user, error))
        return NULL;
    if (user && !nt_json_true(user, "disabled"))
        return g_steal_pointer(&user);
    g_set_error(error, NT_ERROR, NT_ERROR_DENIED, "the token is unknown or revoked");
    return NULL;
}

NtRole nt_user_role(const json_t *user)
{
    for (NtRole role = 0; nt_role_names[role]; role++)
        if (g_strcmp0(nt_json_text(user, "role"), nt_role_names[role]) == 0)
            return role;
    return NT_ROLE_NOBODY;
}
