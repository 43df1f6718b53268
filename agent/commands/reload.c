#include "agent/commands/reload.h"

#include "agent/commands/check.h"
#include "agent/platform.h"
#include "lib/base/log.h"
#include "lib/service/reload.h"

static const char *const FIXED_KEYS[] = {"name",   "key_file",     "spool",
                                         "socket", "socket_group", NULL};

static void keep_fixed_keys(NtAgentSettings *fresh, const NtAgentSettings *running)
{
    fresh->name = running->name;
    fresh->key_file = running->key_file;
    fresh->spool = running->spool;
    g_free(fresh->watchlist);
    fresh->watchlist = g_strdup(running->watchlist);
    fresh->socket = running->socket;
    fresh->socket_group = running->socket_group;
}

static gboolean prepare_inboxes(const NtAgentSettings *settings, GError **error)
{
    if (!nt_agent_check_layout(settings, error))
        return FALSE;
    for (guint i = 0; i < settings->inboxes->len; i++) {
        const NtInboxSettings *inbox = settings->inboxes->pdata[i];
        if (!inbox->listed && g_mkdir_with_parents(inbox->path, 0750) != 0)
            return nt_fail_errno(error, inbox->path);
    }
    return TRUE;
}

static void adopt(NtRunning *running, NtAgentSettings *settings)
{
    g_ptr_array_add(running->history, settings);
    running->settings = settings;
}

gboolean nt_running_start(NtRunning *running, NtAgentSettings *settings, GError **error)
{
    running->history = g_ptr_array_new_with_free_func((GDestroyNotify)nt_agent_settings_free);
    adopt(running, settings);
    return nt_signing_key_load(&running->key, settings->key_file, error) &&
           prepare_inboxes(settings, error);
}

void nt_running_clear(NtRunning *running)
{
    g_clear_pointer(&running->history, g_ptr_array_unref);
    g_free(running->remark);
}

static NtAgentSettings *load_again(const NtRunning *running, GError **error)
{
    g_autoptr(NtAgentSettings) fresh =
        nt_agent_settings_load(nt_config_file(running->settings->config), error);
    NtSigningKey key;
    if (!fresh || !nt_agent_check_files(fresh, &key, error))
        return NULL;
    keep_fixed_keys(fresh, running->settings);
    if (!prepare_inboxes(fresh, error))
        return NULL;
    if (memcmp(&key.public_key, &running->key.public_key, sizeof key.public_key) != 0)
        nt_log(NT_LOG_WARNING, "key_file holds another key, which needs a restart");
    return g_steal_pointer(&fresh);
}

gboolean nt_running_reload(NtRunning *running)
{
    const NtAgentSettings *first = running->history->pdata[0];
    g_autoptr(GError) error = NULL;
    NtAgentSettings *fresh = load_again(running, &error);
    g_free(running->remark);
    if (!fresh) {
        running->remark = nt_reload_report_failure(error->message);
        return FALSE;
    }
    running->remark =
        nt_reload_report(first->config, running->settings->config, fresh->config, FIXED_KEYS);
    adopt(running, fresh);
    return TRUE;
}

gboolean nt_settings_same_for_socket(const NtAgentSettings *a, const NtAgentSettings *b)
{
    static const char *const unused[] = {"urls",
                                         "ca_file",
                                         "allow_plain_http",
                                         "sink_public_key",
                                         "upload_kb_per_second",
                                         "blocks_in_flight",
                                         "retry_max_seconds",
                                         "resend_seconds",
                                         "heartbeat_seconds",
                                         "keep_days",
                                         "metrics_file",
                                         "inbox",
                                         "inboxes",
                                         "reasons",
                                         "settle_seconds",
                                         "ignore",
                                         NULL};
    g_auto(GStrv) keys = nt_config_changes(a->config, b->config);
    for (char **key = keys; *key; key++)
        if (!nt_config_key_is_under(*key, unused) && !nt_config_key_is_under(*key, FIXED_KEYS))
            return FALSE;
    return !a->inboxes->len == !b->inboxes->len;
}
