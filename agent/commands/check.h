/* --check and --check-connection. Neither touches the spool, so both work beside `run`. */
#pragma once

#include "agent/settings.h"

/* Returns the exit status. */
int nt_agent_check(const char *config_path, gboolean with_connection);

/* The agent would refuse its own files in an inbox, and move them. */
gboolean nt_agent_check_layout(const NtAgentSettings *settings, GError **error);
/* That, and every file and folder that the settings name. It loads the key, and changes nothing. */
gboolean nt_agent_check_files(const NtAgentSettings *settings, NtSigningKey *key, GError **error);
