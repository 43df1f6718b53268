/* Changes to users and tokens, which must leave an administrator who can still get in. */
#pragma once

#include "sink/shared/sink.h"

/* As nt_directory_update(), for an existing user or token. It fails with NT_ERROR_CONFLICT if no
 * enabled administrator would then have a password or a token that never expires. */
gboolean nt_change_without_lockout(NtSink *sink, NtKind kind, const char *name, json_t *changes,
                                   GError **error);
