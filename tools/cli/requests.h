/* For commands that keep several requests in flight. */
#pragma once

#include "tools/cli/client.h"

/* Waits until at most `most` are running, and adds their summaries to the optional `total`. */
gboolean nt_requests_wait(NtClient *client, guint most, json_t *total, GError **error);
