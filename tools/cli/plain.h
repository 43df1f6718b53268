/* Ready `run` functions for commands that are one request to `command->path`. Their options, and
 * their argument if they name a `parameter`, become the request's parameters. */
#pragma once

#include "tools/cli/command.h"

/* Gets rows and prints them. */
gboolean nt_plain_list(NtRun *run, GError **error);

/* Posts, and prints the answer's "message" to standard error. */
gboolean nt_plain_post(NtRun *run, GError **error);
/* The same, with a JSON body. */
gboolean nt_plain_post_body(NtRun *run, const json_t *body, GError **error);
