#include "agent/commands/commands.h"
#include "agent/forward/forwarder.h"
#include "agent/intake/watcher.h"
#include "agent/metrics.h"
#include "agent/redact.h"
#include "agent/socket/listener.h"
#include "agent/watch/fetch.h"
#include "lib/base/error.h"
#include "lib/base/program.h"

enum {
    /* A heartbeat follows a drained backlog or the first clean scan, but not more often than this.
     */
    DRAINED_HEARTBEAT_MS = 1000,
    SPOOL_CHECK_MS = 500,
    REOPEN_WAIT_US = 500000,
};

static gboolean forward(NtSpool *spool, NtForwarder *forwarder, NtFetch *fetch, NtWatcher *watcher,
                        const NtAgentSettings *settings, GError **error)
{
    NtRounds *rounds = nt_forwarder_rounds(forwarder);
    NtRoundsState *state = nt_rounds_state(rounds);
    gint64 checked_ms = 0;
    gboolean had_backlog = FALSE;
    NtMetricsFile metrics = {0};
    nt_rounds_heartbeat_by(rounds, 0);
    while (!nt_stop_requested()) {
        gint64 clean_scan_ms = watcher ? nt_watcher_clean_scan_ms(watcher) : 0;
        gboolean first_clean_scan = clean_scan_ms && !state->clean_scan_ms;
        state->clean_scan_ms = clean_scan_ms;
        if (!nt_forwarder_step(forwarder, TRUE, error))
            return FALSE;
        nt_fetch_step(fetch, state, 0);
        nt_metrics_file_step(&metrics, settings, spool);

        gint64 now_ms = nt_monotonic_ms();
        if (!state->heartbeat_wanted)
            nt_rounds_heartbeat_by(rounds, now_ms + settings->heartbeat_ms);
        if (first_clean_scan || (had_backlog && !nt_forwarder_has_backlog(forwarder)))
            nt_rounds_heartbeat_by(rounds, now_ms + DRAINED_HEARTBEAT_MS);
        had_backlog = nt_forwarder_has_backlog(forwarder);

        if (now_ms - checked_ms >= SPOOL_CHECK_MS) {
            checked_ms = now_ms;
            if (nt_spool_needs_replacing(settings->spool))
                return nt_fail(error, NT_ERROR_CORRUPT, "%s is damaged or gone", settings->spool);
        }
    }
    return TRUE;
}

/* Returns TRUE when asked to stop. */
static gboolean serve(const NtAgentSettings *settings, const NtSigningKey *key, GError **error)
{
    g_autoptr(NtSpool) spool = nt_command_open_spool(settings, error);
    if (!spool || !nt_spool_check(spool, error))
        return FALSE;
    g_autoptr(NtForwarder) forwarder = nt_forwarder_new(spool, settings, key);
    g_autoptr(NtListener) listener = NULL;
    if (settings->socket && !(listener = nt_listener_start(settings, error)))
        return FALSE;
    g_autoptr(NtWatcher) watcher = settings->inboxes->len ? nt_watcher_start(settings, key) : NULL;
    g_autoptr(NtFetch) fetch = nt_fetch_new(settings, key);
    return forward(spool, forwarder, fetch, watcher, settings, error);
}

/* A spool that cannot be opened at the start is an error. Once damage has been met, it keeps
 * trying: the rescue may have to wait for disk space, or for another process to let go. */
static gboolean serve_until_stopped(const NtAgentSettings *settings, const NtSigningKey *key,
                                    GError **error)
{
    g_autoptr(GError) last = NULL;
    for (;;) {
        g_autoptr(GError) cause = NULL;
        if (serve(settings, key, &cause) || nt_stop_requested())
            return TRUE;
        if (!last && !g_error_matches(cause, NT_ERROR, NT_ERROR_CORRUPT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        if (!last || !g_str_equal(last->message, cause->message))
            nt_agent_log("%s", cause->message);
        g_clear_error(&last);
        last = g_steal_pointer(&cause);
        g_usleep(REOPEN_WAIT_US);
    }
}

/* The agent would refuse its own files in an inbox, and move them. */
static gboolean check_outside_inboxes(const NtAgentSettings *settings, const char *path,
                                      GError **error)
{
    for (guint i = 0; path && i < settings->inboxes->len; i++)
        if (nt_path_is_within(path, ((const NtInboxSettings *)settings->inboxes->pdata[i])->path))
            return nt_fail(error, NT_ERROR_INVALID, "%s must not lie in the inbox", path);
    return TRUE;
}

static gboolean prepare_inboxes(const NtAgentSettings *settings, GError **error)
{
    if (!check_outside_inboxes(settings, settings->spool, error) ||
        !check_outside_inboxes(settings, settings->metrics_file, error) ||
        !check_outside_inboxes(settings, settings->key_file, error))
        return FALSE;
    for (guint i = 0; i < settings->inboxes->len; i++) {
        const NtInboxSettings *inbox = settings->inboxes->pdata[i];
        if (!check_outside_inboxes(settings, inbox->reasons, error))
            return FALSE;
        if (!inbox->listed && g_mkdir_with_parents(inbox->path, 0750) != 0)
            return nt_fail_errno(error, inbox->path);
    }
    return TRUE;
}

static void announce(const NtAgentSettings *settings)
{
    g_autoptr(GString) watched = g_string_new(NULL);
    for (guint i = 0; i < settings->inboxes->len; i++)
        g_string_append_printf(watched, ", %s%s", i ? "" : "watching ",
                               ((const NtInboxSettings *)settings->inboxes->pdata[i])->path);
    nt_agent_log("running as \"%s\"%s", settings->name, watched->str);
}

int nt_agent_run(const char *config_path, char **argv)
{
    const NtCommandLine line = {
        "run",
        "Watches the inboxes and the socket, and forwards the spool, until SIGTERM or SIGINT.",
        NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(NtAgentSettings) settings = nt_command_begin(&line, config_path, argv, &error);
    NtSigningKey key;
    if (!settings || !nt_signing_key_load(&key, settings->key_file, &error) ||
        !prepare_inboxes(settings, &error))
        return nt_command_fail(error);
    nt_stop_on_signals();
    g_autoptr(NtLock) claim = nt_spool_claim(settings->spool, &error);
    if (!claim)
        return nt_command_fail(error);

    announce(settings);
    return serve_until_stopped(settings, &key, &error) ? NT_EXIT_DONE : nt_command_fail(error);
}
