#include "sink/access/users.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/base/program.h"

const char *const nt_role_names[] = {"nobody",  "device",        "teller",
                                     "auditor", "administrator", NULL};

gboolean nt_user_name_check(const char *name, GError **error)
{
    return g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}\\z", name, G_REGEX_RAW, 0) ||
           nt_fail(error, NT_ERROR_INVALID,
                   "a user's name is up to 64 ASCII letters, digits and . _ @ -, and starts with a "
                   "letter or digit");
}

gboolean nt_role_check(const char *name, GError **error)
{
    return (name && g_strv_contains(nt_role_names + NT_ROLE_TELLER, name)) ||
           nt_fail(error, NT_ERROR_INVALID,
                   "role \"%.40s\": expected teller, auditor or administrator", name ? name : "");
}

NtRole nt_user_role(const json_t *user)
{
    for (NtRole role = 0; nt_role_names[role]; role++)
        if (g_strcmp0(nt_json_text(user, "role"), nt_role_names[role]) == 0)
            return role;
    return NT_ROLE_NOBODY;
}

gboolean nt_token_works(const json_t *grant, const json_t *user)
{
    gint64 expires_ms = nt_json_int(grant, "expires");
    const char *stamp = nt_json_text(grant, "stamp");
    return user && !nt_json_true(user, "disabled") && !nt_json_true(grant, "revoked") &&
           (!expires_ms || nt_now_ms() < expires_ms) &&
           (!stamp || g_strcmp0(stamp, nt_json_text(user, "stamp")) == 0);
}

json_t *nt_device_of_grant(const json_t *grant)
{
    const char *device = nt_json_text(grant, "device");
    /* No user's name holds a colon. */
    return device ? json_pack("{ss+ ss ss}", "name", "device:", device, "role",
                              nt_role_names[NT_ROLE_DEVICE], "device", device)
                  : NULL;
}

json_t *nt_user_of_token(NtDirectory *directory, const char *token, GError **error)
{
    g_autofree char *digest = nt_token_digest(token);
    g_autoptr(json_t) grant = NULL, user = NULL;
    if (!nt_directory_get(directory, NT_KIND_TOKEN, digest, &grant, error))
        return NULL;
    const char *name = nt_json_text(grant, "user");
    if (name && !nt_directory_get(directory, NT_KIND_USER, name, &user, error))
        return NULL;
    if (!name)
        user = nt_device_of_grant(grant);
    if (nt_token_works(grant, user))
        return g_steal_pointer(&user);
    g_set_error(error, NT_ERROR, NT_ERROR_DENIED, "the token is unknown, expired or revoked");
    return NULL;
}

char *nt_token_issue(NtDirectory *directory, json_t *grant, GError **error)
{
    g_autofree char *token = nt_token_generate(), *digest = nt_token_digest(token);
    json_object_set_new(grant, "digest", json_string(digest));
    json_object_set_new(grant, "created", json_integer(nt_now_ms()));
    return nt_directory_update(directory, NT_KIND_TOKEN, digest, grant, error)
               ? g_steal_pointer(&token)
               : NULL;
}
