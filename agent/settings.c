#include "agent/settings.h"

#include "lib/block/envelope.h"
#include "lib/http/client.h"

static const char *required_text(NtConfig *config, const char *key)
{
    nt_config_require(config, key);
    return nt_config_text(config, key, NULL);
}

static gint64 seconds_as_ms(NtConfig *config, const char *key, gint64 fallback)
{
    return 1000 * nt_config_int(config, key, fallback, 1, 3600);
}

static void read_identity(NtAgentSettings *settings)
{
    NtConfig *config = settings->config;
    GError *error = NULL;

    if ((settings->name = required_text(config, "name")))
        nt_agent_name_check(settings->name, &error);
    nt_config_reject_error(config, "name", &error);
    settings->key_file = nt_config_path(config, "key_file", "agent.key");

    const char *key = required_text(config, "sink_public_key");
    if (key && !nt_unhex(key, &settings->sink_public_key, NT_PUBLIC_KEY_BYTES))
        nt_config_reject(config, "sink_public_key", "must be 64 hexadecimal digits");
}

static void read_delivery(NtAgentSettings *settings)
{
    NtConfig *config = settings->config;
    GError *error = NULL;

    gboolean allow_plain = nt_config_bool(config, "allow_plain_http", FALSE);
    nt_config_require(config, "urls");
    settings->urls = nt_config_texts(config, "urls");
    if (!settings->urls[0])
        nt_config_reject(config, "urls", "needs at least one URL");
    for (const char *const *url = settings->urls; *url && !error; url++)
        nt_http_url_check(*url, allow_plain, &error);
    nt_config_reject_error(config, "urls", &error);

    settings->ca_file = nt_config_path(config, "ca_file", NULL);
    settings->upload_rate_bytes =
        1024 * nt_config_int(config, "upload_kb_per_second", 0, 0, G_MAXINT32);
    settings->blocks_in_flight = (int)nt_config_int(config, "blocks_in_flight", 4, 1, 64);
    settings->stall_seconds = (int)nt_config_int(config, "stall_seconds", 30, 1, 3600);
    settings->retry_ms_max = seconds_as_ms(config, "retry_max_seconds", 15);
    settings->resend_ms = seconds_as_ms(config, "resend_seconds", 10);
    settings->heartbeat_ms = seconds_as_ms(config, "heartbeat_seconds", 30);
}

NtAgentSettings *nt_agent_settings_load(const char *path, GError **error)
{
    g_autoptr(NtAgentSettings) settings = g_new0(NtAgentSettings, 1);
    NtConfig *config = settings->config = nt_config_load(path, error);
    if (!config)
        return NULL;

    read_identity(settings);
    nt_rules_read(&settings->rules, config);
    read_delivery(settings);
    settings->spool = nt_config_path(config, "spool", "spool.db");
    settings->watchlist = g_strconcat(settings->spool, ".watchlist", NULL);
    settings->spool_bytes_max = nt_config_int(config, "spool_max_mb", 4096, 1, G_MAXINT32) << 20;
    settings->keep_ms = nt_config_int(config, "keep_days", 14, 0, 36500) * (G_TIME_SPAN_DAY / 1000);
    settings->inboxes = nt_inboxes_read(config, &settings->rules);
    settings->metrics_file = nt_config_path(config, "metrics_file", NULL);
    settings->socket = nt_config_path(config, "socket", NULL);
    settings->socket_group = nt_config_text(config, "socket_group", NULL);
    return nt_config_finish(config, error) ? g_steal_pointer(&settings) : NULL;
}

void nt_agent_settings_free(NtAgentSettings *settings)
{
    g_clear_pointer(&settings->inboxes, g_ptr_array_unref);
    nt_rules_clear(&settings->rules);
    g_clear_pointer(&settings->config, nt_config_free);
    g_free(settings->watchlist);
    g_free(settings);
}
