#include "sink/service/reload.h"

#include "lib/base/log.h"
#include "lib/service/reload.h"
#include "sink/service/check.h"

/* A listener speaks TLS or does not: while that differs, the first two keys are fixed as well. */
static const char *const FIXED_KEYS[] = {
    "http.tls_certificate",
    "http.tls_key",
    "http.address",
    "http.port",
    "flume",
    "store",
    "key_file",
    "time_zone",
    "first",
    "retention",
    NULL,
};
enum {
    TLS_KEYS = 2
};

static void keep_fixed_keys(NtSinkConfig *fresh, const NtSinkConfig *running)
{
    fresh->http_address = running->http_address;
    fresh->http_port = running->http_port;
    fresh->flume_address = running->flume_address;
    fresh->flume_port = running->flume_port;
    fresh->devices_port = running->devices_port;
    fresh->on_hbase = running->on_hbase;
    fresh->scheme = running->scheme;
    fresh->embedded = running->embedded;
    fresh->hbase = running->hbase;
    fresh->retention_days = running->retention_days; /* a pass under way relies on it */
    if (memcmp(&fresh->key.public_key, &running->key.public_key, sizeof(NtPublicKey)) != 0)
        nt_log(NT_LOG_WARNING, "key_file holds another key, which needs a restart");
    fresh->key = running->key;
    g_time_zone_unref(fresh->zone);
    fresh->zone = g_time_zone_ref(running->zone);
}

static void keep_tls(NtSinkConfig *fresh, const NtSinkConfig *running)
{
    fresh->tls_certificate = running->tls_certificate;
    fresh->tls_key = running->tls_key;
    fresh->tls = running->tls;
}

/* A certificate that works never gives way to one that is out of date. */
static void check_renewal(const NtSinkConfig *fresh, const NtSinkConfig *running)
{
    GError *fault = NULL;
    if (fresh->tls && running->tls && nt_tls_identity_check_dates(running->tls, NULL))
        nt_tls_identity_check_dates(fresh->tls, &fault);
    nt_config_reject_error(fresh->file, "http.tls_certificate", &fault);
}

char *nt_sink_reload(NtSink *sink, const char *path)
{
    const NtSinkConfig *first = sink->configs->pdata[0], *running = sink->config;
    g_autoptr(GError) error = NULL;
    g_autoptr(NtSinkConfig) fresh = nt_sink_config_load(path, &error);
    if (fresh)
        check_renewal(fresh, running);
    if (!fresh || !nt_sink_check_files(fresh, &error))
        return nt_reload_report_failure(error->message);

    gboolean tls_switched = !fresh->tls != !running->tls;
    if (tls_switched)
        keep_tls(fresh, running);
    keep_fixed_keys(fresh, running);
    nt_sink_warn_of_certificate(fresh);
    nt_sink_adopt(sink, g_steal_pointer(&fresh));
    return nt_reload_report(first->file, running->file, sink->config->file,
                            FIXED_KEYS + (tls_switched ? 0 : TLS_KEYS));
}
