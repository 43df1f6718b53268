/* The agent's configuration file. etc/agent.conf explains each key. */
#pragma once

#include "agent/folders.h"
#include "lib/base/crypto.h"

typedef struct {
    NtConfig *config; /* owns the texts */
    const char *name, *key_file, *spool;
    const char *ca_file, *socket, *socket_group; /* may be NULL */
    const char *metrics_file;                    /* may be NULL */
    char *watchlist;                             /* the file beside the spool */
    NtRules rules;                               /* for `submit` and the socket */
    GPtrArray *inboxes;                          /* NtInboxSettings */
    const char *const *urls;
    NtPublicKey sink_public_key;
    gint64 spool_bytes_max, upload_rate_bytes;
    gint64 keep_ms, heartbeat_ms, resend_ms, retry_ms_max;
    int blocks_in_flight, stall_seconds;
} NtAgentSettings;

NtAgentSettings *nt_agent_settings_load(const char *path, GError **error);
void nt_agent_settings_free(NtAgentSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtAgentSettings, nt_agent_settings_free)
