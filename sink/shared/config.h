/* The sink's configuration file. etc/sink.conf explains each key. */
#pragma once

#include "lib/base/config.h"
#include "lib/base/crypto.h"
#include "lib/store/embedded/embedded.h"
#include "lib/store/hbase/hbase.h"
#include "sink/shared/identity.h"

typedef struct {
    NtConfig *file; /* owns the texts */
    const char *http_address;
    guint16 http_port;
    const char *tls_certificate, *tls_key; /* both or neither */
    NtTlsIdentity *tls; /* what they hold: `own_tls`, or an earlier configuration's */
    NtTlsIdentity *own_tls;
    const char *flume_address;
    guint16 flume_port; /* 0: no Flume */

    gboolean on_hbase;
    NtKeyScheme scheme;
    NtEmbeddedOptions embedded;
    NtHbaseOptions hbase;

    int devices_port;        /* nginx's, as tools/cluster has it; 0: no Flume */
    const char *devices_url; /* NULL: the CLI works it out */
    gint64 requests_per_second, failures_per_minute, failed_logins_per_minute;
    gint64 login_ms;

    const char *webhook_url, *webhook_ca_file; /* each may be NULL */
    char *webhook_secret;                      /* so may this */

    gint64 retention_days; /* 0: keep for ever */

    char *metrics_token; /* NULL: loopback alone may read the metrics */

    NtSigningKey key;
    GTimeZone *zone;

    /* Enrolled at the first start. A NULL name: none. */
    const char *first_user, *first_token_digest;
    const char *first_agent, *first_agent_key;
} NtSinkConfig;

NtSinkConfig *nt_sink_config_load(const char *path, GError **error);
void nt_sink_config_free(NtSinkConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSinkConfig, nt_sink_config_free)
