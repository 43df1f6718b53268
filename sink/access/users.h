/* Who is asking, and what they may do.
 *
 * A user's entry is {name, role, disabled}. A token's is {digest, user, revoked}, named by the
 * digest: the store never holds a token itself. */
#pragma once

#include "sink/access/directory.h"

/* Each role may do all that the ones before it may. */
typedef enum {
    NT_ROLE_NOBODY,
    NT_ROLE_TELLER,
    NT_ROLE_AUDITOR,
    NT_ROLE_ADMINISTRATOR,
} NtRole;

extern const char *const nt_role_names[];

/* The shared entry of the token's user. It fails with NT_ERROR_DENIED for a token that is unknown
 * or revoked. */
json_t *nt_user_of_token(NtDirectory *directory, const char *token, GError **error);
NtRole nt_user_role(const json_t *user);
