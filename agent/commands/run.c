#include "agent/commands/commands.h"
#include "agent/commands/reload.h"
#include "agent/forward/forwarder.h"
#include "agent/intake/watcher.h"
#include "agent/metrics.h"
#include "agent/redact.h"
#include "agent/socket/listener.h"
#include "agent/watch/fetch.h"
#include "lib/base/error.h"
#include "lib/base/log.h"
#include "lib/base/program.h"
#include "lib/service/notify.h"

enum {
    /* A heartbeat follows a drained backlog or the first clean scan, but not more often than this.
     */
    DRAINED_HEARTBEAT_MS = 1000,
    SPOOL_CHECK_MS = 500,
    REOPEN_WAIT_US = 500000,
};

typedef struct {
    NtRunning running;
    gboolean has_served;
    char *status; /* as the service manager last heard it; NULL until it has heard "ready" */
} Run;

static void clear_run(Run *run)
{
    nt_running_clear(&run->running);
    g_free(run->status);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, clear_run)

static void show_status(Run *run, const GError *trouble)
{
    g_autofree char *text = g_strconcat(trouble ? "cannot deliver: " : "running",
                                        trouble ? trouble->message : "", run->running.remark, NULL);
    char *status = nt_redact(text);
    if (!run->status)
        nt_notify_ready(status);
    else if (!g_str_equal(status, run->status))
        nt_notify_status(status);
    g_free(run->status);
    run->status = status;
}

/* Returns whether the settings have changed. */
static gboolean reload_if_asked(Run *run)
{
    if (!nt_reload_take_request())
        return FALSE;
    nt_notify_reloading();
    g_clear_pointer(&run->status, g_free);
    return nt_running_reload(&run->running);
}

/* Until a stop or new settings. All that it holds is in the spool or an inbox, so to end it and
 * begin again loses nothing. */
static gboolean forward(Run *run, NtSpool *spool, GError **error)
{
    const NtAgentSettings *settings = run->running.settings;
    const NtSigningKey *key = &run->running.key;
    g_autoptr(NtForwarder) forwarder = nt_forwarder_new(spool, settings, key);
    g_autoptr(NtWatcher) watcher = settings->inboxes->len ? nt_watcher_start(settings, key) : NULL;
    g_autoptr(NtFetch) fetch = nt_fetch_new(settings, key);
    NtRounds *rounds = nt_forwarder_rounds(forwarder);
    NtRoundsState *state = nt_rounds_state(rounds);
    gint64 checked_ms = 0;
    gboolean had_backlog = FALSE;
    NtMetricsFile metrics = {0};
    nt_rounds_heartbeat_by(rounds, 0);
    show_status(run, NULL);
    while (!nt_stop_requested() && !reload_if_asked(run)) {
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
            show_status(run, nt_forwarder_trouble(forwarder));
            nt_log_tick();
        }
    }
    if (nt_stop_requested())
        nt_notify_stopping();
    return TRUE;
}

/* Returns TRUE when asked to stop. */
static gboolean serve(Run *run, GError **error)
{
    const NtAgentSettings *listening = run->running.settings;
    g_autoptr(NtSpool) spool = nt_command_open_spool(listening, error);
    if (!spool || !nt_spool_check(spool, error))
        return FALSE;
    g_autoptr(NtListener) listener = NULL;
    while (!nt_stop_requested()) {
        const NtAgentSettings *settings = run->running.settings;
        spool->bytes_max = settings->spool_bytes_max;
        /* The socket's clients stay connected through a reload that does not concern them. */
        if (!nt_settings_same_for_socket(listening, settings)) {
            g_clear_pointer(&listener, nt_listener_free);
            listening = settings;
        }
        if (settings->socket && !listener && !(listener = nt_listener_start(listening, error)))
            return FALSE;
        run->has_served = TRUE;
        if (!forward(run, spool, error))
            return FALSE;
    }
    return TRUE;
}

/* A spool that cannot be opened at the start is an error. Later, or once damage has been met, it
 * keeps trying: the rescue may have to wait for disk space, or for another process to let go. */
static gboolean serve_until_stopped(Run *run, GError **error)
{
    g_autoptr(GError) last = NULL;
    for (;;) {
        g_autoptr(GError) cause = NULL;
        if (serve(run, &cause) || nt_stop_requested())
            return TRUE;
        if (!last && !run->has_served && !g_error_matches(cause, NT_ERROR, NT_ERROR_CORRUPT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        if (!last || !g_str_equal(last->message, cause->message))
            nt_agent_log("%s", cause->message);
        reload_if_asked(run);
        if (run->has_served)
            show_status(run, cause);
        nt_log_tick();
        g_clear_error(&last);
        last = g_steal_pointer(&cause);
        g_usleep(REOPEN_WAIT_US);
    }
}

static void announce(const NtAgentSettings *settings)
{
    g_autoptr(GString) watched = g_string_new(NULL);
    for (guint i = 0; i < settings->inboxes->len; i++)
        g_string_append_printf(watched, ", %s%s", i ? "" : "watching ",
                               ((const NtInboxSettings *)settings->inboxes->pdata[i])->path);
    g_message("running as \"%s\"%s", settings->name, watched->str);
}

int nt_agent_run(const char *config_path, char **argv)
{
    const NtCommandLine line = {
        "run",
        "Watches the inboxes and the socket, and forwards the spool, until SIGTERM or SIGINT. "
        "SIGHUP reloads the configuration.",
        NULL};
    g_autoptr(GError) error = NULL;
    nt_reload_on_signal();
    NtAgentSettings *settings = nt_command_begin(&line, config_path, argv, &error);
    g_auto(Run) run = {0};
    if (!settings || !nt_running_start(&run.running, settings, &error))
        return nt_command_fail(error);
    nt_stop_on_signals();
    g_autoptr(NtLock) claim = nt_spool_claim(settings->spool, &error);
    if (!claim)
        return nt_command_fail(error);

    /* Watchlist hits are no faults, and each must be named. */
    nt_log_limit_repeats(NT_LOG_WARNING);
    announce(settings);
    nt_notify_starting("opening the spool");
    gboolean stopped = serve_until_stopped(&run, &error);
    nt_notify_stopping();
    return stopped ? NT_EXIT_DONE : nt_command_fail(error);
}
