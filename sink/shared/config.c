#include "sink/shared/config.h"

#include "lib/base/net.h"
#include "lib/block/envelope.h"
#include "lib/http/client.h"
#include "lib/note/timestamp.h"

static guint16 read_port(NtConfig *file, const char *key, guint16 fallback)
{
    return (guint16)nt_config_int(file, key, fallback, 1, G_MAXUINT16);
}

static const char *read_address(NtConfig *file, const char *key, const char *why_loopback)
{
    const char *address = nt_config_text(file, key, "127.0.0.1");
    if (!g_hostname_is_ip_address(address))
        nt_config_reject(file, key, "expected an IP address");
    else if (why_loopback && !nt_host_is_loopback(address))
        nt_config_reject(file, key, "only a loopback address is allowed: %s", why_loopback);
    return address;
}

static void read_tls(NtConfig *file, NtSinkConfig *config)
{
    config->tls_certificate = nt_config_path(file, "http.tls_certificate", NULL);
    config->tls_key = nt_config_path(file, "http.tls_key", NULL);
    if (config->tls_certificate || config->tls_key) {
        nt_config_require(file, "http.tls_certificate");
        nt_config_require(file, "http.tls_key");
    }
    if (!config->tls_certificate || !config->tls_key)
        return;
    GError *fault = NULL;
    config->tls = config->own_tls = nt_tls_identity_new();
    if (!nt_tls_identity_load_chain(config->tls, config->tls_certificate, &fault))
        nt_config_reject_error(file, "http.tls_certificate", &fault);
    else if (!nt_tls_identity_load_key(config->tls, config->tls_key, &fault))
        nt_config_reject_error(file, "http.tls_key", &fault);
}

static void read_listeners(NtConfig *file, NtSinkConfig *config)
{
    read_tls(file, config);
    config->http_address = read_address(
        file, "http.address", config->tls_key ? NULL : "set http.tls_certificate and http.tls_key");
    config->http_port = read_port(file, "http.port", 8470);

    config->flume_address =
        read_address(file, "flume.address", "this hop has no TLS, so run a sink beside each Flume");
    config->flume_port = nt_config_has(file, "flume") ? read_port(file, "flume.port", 8471) : 0;
    config->devices_port = config->flume_port ? config->http_port + 2 : 0;
    if (config->flume_port == config->http_port &&
        g_str_equal(config->flume_address, config->http_address))
        nt_config_reject(file, "flume.port", "http.port is the same");
}

static void read_store(NtConfig *file, NtSinkConfig *config)
{
    static const char *const kinds[] = {"embedded", "hbase", NULL};
    config->on_hbase = nt_config_choice(file, "store.kind", kinds, 0);
    config->scheme = nt_config_choice(file, "store.row_key", nt_key_scheme_names, NT_KEYS_SALTED);
    config->embedded = (NtEmbeddedOptions){
        .path = nt_config_path(file, "store.path", "store"),
        .cache_bytes = (gsize)nt_config_int(file, "store.cache_mb", 256, 8, 1 << 20) << 20,
    };
    config->hbase = (NtHbaseOptions){
        .host = nt_config_text(file, "store.hbase.host", "127.0.0.1"),
        .port = read_port(file, "store.hbase.port", 8474),
        .framed = nt_config_bool(file, "store.hbase.framed", FALSE),
        .compact = nt_config_bool(file, "store.hbase.compact", TRUE),
        .namespace_name = nt_config_text(file, "store.hbase.namespace", "notetrail"),
        .connections = (guint)nt_config_int(file, "store.hbase.connections", 8, 1, 256),
        .timeout_ms = (guint)nt_config_int(file, "store.hbase.timeout_seconds", 30, 1, 3600) * 1000,
    };
    if (config->on_hbase &&
        !g_regex_match_simple("^[A-Za-z0-9_]+\\z", config->hbase.namespace_name, 0, 0))
        nt_config_reject(file, "store.hbase.namespace", "expected letters, digits and '_'");
}

static const char *read_hex(NtConfig *file, const char *key, gboolean required)
{
    guint8 bytes[32];
    const char *text = nt_config_text(file, key, NULL);
    if (required && !nt_unhex(text, bytes, sizeof bytes))
        nt_config_reject(file, key, "expected 64 hex digits");
    return text;
}

static void read_first_members(NtConfig *file, NtSinkConfig *config)
{
    config->first_user = nt_config_text(file, "first.administrator", NULL);
    config->first_token_digest = read_hex(file, "first.token_digest", config->first_user != NULL);
    config->first_agent = nt_config_text(file, "first.agent", NULL);
    config->first_agent_key = read_hex(file, "first.agent_key", config->first_agent != NULL);
    g_autoptr(GError) fault = NULL;
    if (config->first_agent && !nt_agent_name_check(config->first_agent, &fault))
        nt_config_reject(file, "first.agent", "%s", fault->message);
}

static void read_access(NtConfig *file, NtSinkConfig *config)
{
    config->devices_url = nt_config_text(file, "access.devices_url", NULL);
    config->login_ms = 1000 * nt_config_int(file, "access.login_seconds", 43200, 1, G_MAXINT32);
    config->requests_per_second =
        nt_config_int(file, "access.requests_per_second", 200000, 1, G_MAXINT32);
    config->failures_per_minute =
        nt_config_int(file, "access.failures_per_minute", 600, 1, G_MAXINT32);
    config->failed_logins_per_minute =
        nt_config_int(file, "access.failed_logins_per_minute", 60, 1, G_MAXINT32);
}

static void read_webhook(NtConfig *file, NtSinkConfig *config)
{
    config->webhook_url = nt_config_text(file, "webhook.url", NULL);
    config->webhook_ca_file = nt_config_path(file, "webhook.ca_file", NULL);
    const char *secret_file = nt_config_path(file, "webhook.secret_file", NULL);
    if (config->webhook_ca_file || secret_file)
        nt_config_require(file, "webhook.url");
    if (config->webhook_url && !nt_http_url_check(config->webhook_url, FALSE, NULL))
        nt_config_reject(file, "webhook.url", "expected an https URL, or http to loopback");
    g_autoptr(GError) fault = NULL;
    if (secret_file && !(config->webhook_secret = nt_secret_load(secret_file, &fault)))
        nt_config_reject(file, "webhook.secret_file", "%s", fault->message);
    else if (secret_file && !*config->webhook_secret)
        nt_config_reject(file, "webhook.secret_file", "the file is empty");
}

static void read_metrics(NtConfig *file, NtSinkConfig *config)
{
    const char *token_file = nt_config_path(file, "metrics.token_file", NULL);
    g_autoptr(GError) fault = NULL;
    if (token_file && !(config->metrics_token = nt_secret_load(token_file, &fault)))
        nt_config_reject(file, "metrics.token_file", "%s", fault->message);
    else if (token_file && strlen(config->metrics_token) < 16)
        nt_config_reject(file, "metrics.token_file", "the token needs 16 characters or more");
}

NtSinkConfig *nt_sink_config_load(const char *path, GError **error)
{
    g_autoptr(NtSinkConfig) config = g_new0(NtSinkConfig, 1);
    NtConfig *file = config->file = nt_config_load(path, error);
    if (!file)
        return NULL;
    read_listeners(file, config);
    read_store(file, config);
    read_first_members(file, config);
    read_access(file, config);
    read_webhook(file, config);
    read_metrics(file, config);
    config->retention_days = nt_config_int(file, "retention.days", 0, 0, 36500);

    GError *fault = NULL;
    config->zone = nt_time_zone_load(nt_config_text(file, "time_zone", "UTC"), &fault);
    nt_config_reject_error(file, "time_zone", &fault);
    nt_signing_key_load(&config->key, nt_config_path(file, "key_file", "sink.key"), &fault);
    nt_config_reject_error(file, "key_file", &fault);
    if (!nt_config_finish(file, error))
        return NULL;
    return g_steal_pointer(&config);
}

void nt_sink_config_free(NtSinkConfig *config)
{
    g_clear_pointer(&config->file, nt_config_free);
    g_clear_pointer(&config->zone, g_time_zone_unref);
    g_clear_pointer(&config->own_tls, nt_tls_identity_free);
    g_free(config->webhook_secret);
    g_free(config->metrics_token);
    g_free(config);
}
