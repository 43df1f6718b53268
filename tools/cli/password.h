/* Reads a password from the terminal without echo, or else one line of standard input. */
#pragma once

#include "lib/base/json.h"

/* Puts it into `body` under `key`. At a terminal, a new password is typed twice. */
gboolean nt_password_read(json_t *body, const char *key, const char *prompt, gboolean is_new,
                          GError **error);
