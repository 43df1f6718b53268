/* Who is asking, and what they may do.
 *
 * A user's entry is {name, role, disabled, password, stamp}. A token's is {digest, user, label,
 * created, expires, stamp, revoked}, named by the digest: the store never holds a token itself.
 * Only a login's token has a stamp, and it works while its user has the same one.
 * A device's token has "device" in place of "user". */
#pragma once

#include "sink/shared/directory.h"

/* Each role may do all that the ones before it may. */
typedef enum {
    NT_ROLE_NOBODY,
    NT_ROLE_DEVICE, /* no user has it, and the one route that needs it takes no other */
    NT_ROLE_TELLER,
    NT_ROLE_AUDITOR,
    NT_ROLE_ADMINISTRATOR,
} NtRole;

extern const char *const nt_role_names[];

gboolean nt_user_name_check(const char *name, GError **error);
gboolean nt_role_check(const char *name, GError **error);
NtRole nt_user_role(const json_t *user);

/* The shared entry of the token's user. For a device's token, it is {name, role, device}. It fails
 * with NT_ERROR_DENIED for a token that does not work. The caller frees the result. */
json_t *nt_user_of_token(NtDirectory *directory, const char *token, GError **error);
/* A new entry that stands for the holder of a device's token; NULL for a user's. The caller frees
 * the result. */
json_t *nt_device_of_grant(const json_t *grant);
/* `user` may be NULL. */
gboolean nt_token_works(const json_t *grant, const json_t *user);

/* Completes `grant`, which names at least the user or device, and stores it. Returns the new token,
 * for g_free(). */
char *nt_token_issue(NtDirectory *directory, json_t *grant, GError **error);
