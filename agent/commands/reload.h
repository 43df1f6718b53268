/* The settings of `run`, and what SIGHUP does to them. Only the main thread calls. */
#pragma once

#include "agent/settings.h"

typedef struct {
    const NtAgentSettings *settings; /* in force */
    GPtrArray *history;              /* every edition, kept for the threads that borrowed one */
    NtSigningKey key;
    char *remark; /* on the last reload, for the status line; may be NULL */
} NtRunning;

/* Takes `settings`, even on failure. Loads the key, and makes the inbox. */
gboolean nt_running_start(NtRunning *running, NtAgentSettings *settings, GError **error);
void nt_running_clear(NtRunning *running);

/* Reads the file again, and logs the outcome. FALSE: it is bad, and nothing has changed. */
gboolean nt_running_reload(NtRunning *running);

/* Whether the socket would take captures in the same way under both. */
gboolean nt_settings_same_for_socket(const NtAgentSettings *a, const NtAgentSettings *b);
