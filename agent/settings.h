/* The agent's configuration file. etc/agent.conf explains each key. */
#pragma once

#include "lib/base/config.h"
#include "lib/base/crypto.h"

typedef struct {
    NtConfig *config; /* owns the texts */
    const char *name, *key_file, *spool;
    const char *inbox, *ca_file; /* may be NULL */
    char *watchlist;             /* the file beside the spool */
    GHashTable *device_ids;      /* a file's id to the name to report; NULL if there is none */
    char *device;                /* replaces every other id; may be NULL */
    const char *const *urls;
    NtPublicKey sink_public_key;
    GTimeZone *zone;
    gint64 spool_bytes_max, upload_rate_bytes;
    gint64 keep_ms, heartbeat_ms, settle_ms, resend_ms, retry_ms_max;
    int blocks_in_flight, stall_seconds;
} NtAgentSettings;

NtAgentSettings *nt_agent_settings_load(const char *path, GError **error);
void nt_agent_settings_free(NtAgentSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtAgentSettings, nt_agent_settings_free)
