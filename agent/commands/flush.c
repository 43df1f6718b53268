#include "agent/commands/commands.h"
#include "agent/forward/forwarder.h"
#include "agent/redact.h"
#include "agent/spool/summary.h"
#include "agent/watch/fetch.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/base/progress.h"

enum {
    FIRST_NOTICE_MS = 2000,
    NOTICE_EVERY_MS = 15000,
    /* A running agent does the sending, unless it gets nowhere for this long. */
    RUNNING_AGENT_PATIENCE_MS = 2000,
    LAST_HEARTBEAT_WAIT_MS = 5000,
    WATCHLIST_STEP_MS = 50,
    REPAIRS_MAX = 3,
};

typedef struct {
    const NtAgentSettings *settings;
    NtSigningKey key;
    gint64 deadline_ms;
    NtSpool *spool;
    NtForwarder *forwarder;
    NtProgress *progress;
    NtSpoolSummary summary;
    gint64 last_block; /* later ones are not waited for */
    gint64 records_max, advanced_ms, notice_at_ms;
} Flush;

static gboolean is_ours(const Flush *flush, gint64 block)
{
    return block && block <= flush->last_block;
}

static gboolean refresh(Flush *flush, GError **error)
{
    gint64 records_before = flush->summary.backlog_records;
    nt_spool_summary_clear(&flush->summary);
    if (!nt_spool_summarise(flush->spool, &flush->summary, error))
        return FALSE;
    gint64 records = flush->summary.backlog_records;
    if (records < records_before) {
        flush->advanced_ms = nt_monotonic_ms();
        flush->notice_at_ms = flush->advanced_ms + FIRST_NOTICE_MS;
    }
    flush->records_max = MAX(flush->records_max, records);
    nt_progress_update(flush->progress, flush->records_max - records, flush->records_max);
    return TRUE;
}

static char *describe_wait(const Flush *flush)
{
    const NtSpoolSummary *summary = &flush->summary;
    const GError *trouble = nt_forwarder_trouble(flush->forwarder);
    const char *why = trouble ? trouble->message : "no receipt covers them yet";
    if (!summary->backlog_blocks)
        return g_strdup_printf("waiting for the sink to check the kept blocks: %s", why);
    return g_strdup_printf("waiting for the sink to confirm %" G_GINT64_FORMAT
                           " records in %" G_GINT64_FORMAT " blocks: %s",
                           summary->backlog_records, summary->backlog_blocks, why);
}

/* Another URL may lead to a sink that knows us, so all must have been tried. */
static gboolean check_accepted(Flush *flush, GError **error)
{
    const NtRoute *route = &nt_rounds_state(nt_forwarder_rounds(flush->forwarder))->route;
    const GError *trouble = nt_forwarder_trouble(flush->forwarder);
    if (route->failures >= route->urls && g_error_matches(trouble, NT_ERROR, NT_ERROR_DENIED))
        return nt_fail(error, NT_ERROR_DENIED, "the sink does not accept agent \"%s\": %s",
                       flush->settings->name, trouble->message);
    return TRUE;
}

static gboolean keep_waiting(Flush *flush, GError **error)
{
    gint64 now_ms = nt_monotonic_ms();
    gboolean ending = nt_stop_requested() || now_ms >= flush->deadline_ms;
    if (ending || now_ms >= flush->notice_at_ms) {
        g_autofree char *wait = describe_wait(flush);
        if (ending)
            return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s while %s",
                           nt_stop_requested() ? "stopped" : "timed out", wait);
        nt_progress_hide(flush->progress);
        nt_agent_log("%s", wait);
        flush->notice_at_ms = now_ms + NOTICE_EVERY_MS;
    }
    return !nt_spool_needs_replacing(flush->spool->path) ||
           nt_fail(error, NT_ERROR_CORRUPT, "%s is damaged or gone", flush->spool->path);
}

static gboolean is_delivered(Flush *flush)
{
    const NtRoundsState *rounds = nt_rounds_state(nt_forwarder_rounds(flush->forwarder));
    gboolean nothing_to_audit =
        flush->last_block == 0 && rounds->route.failures >= rounds->route.urls;
    if (is_ours(flush, flush->summary.first_unconfirmed) &&
        nt_forwarder_is_sending(flush->forwarder))
        return FALSE;
    return (rounds->audited || nothing_to_audit) && !is_ours(flush, flush->summary.first_waiting);
}

static gboolean deliver(Flush *flush, GError **error)
{
    gboolean may_send = !nt_spool_is_claimed(flush->spool->path);
    while (!is_delivered(flush)) {
        may_send |= nt_monotonic_ms() - flush->advanced_ms > RUNNING_AGENT_PATIENCE_MS;
        if (!keep_waiting(flush, error) || !nt_forwarder_step(flush->forwarder, may_send, error) ||
            !refresh(flush, error) || !check_accepted(flush, error))
            return FALSE;
    }
    return TRUE;
}

/* The blocks are safe by now, so a heartbeat that fails does not fail the flush. */
static gboolean send_heartbeat(Flush *flush, GError **error)
{
    NtRounds *rounds = nt_forwarder_rounds(flush->forwarder);
    const NtRoundsState *state = nt_rounds_state(rounds);
    gint64 give_up_ms = nt_monotonic_ms() + LAST_HEARTBEAT_WAIT_MS;
    nt_rounds_heartbeat_by(rounds, 0);
    while (state->heartbeat_wanted && state->route.failures < state->route.urls &&
           !nt_stop_requested() && nt_monotonic_ms() < MIN(give_up_ms, flush->deadline_ms)) {
        if (!nt_forwarder_step(flush->forwarder, FALSE, error))
            return FALSE;
    }
    return refresh(flush, error);
}

/* Nor does a watchlist that cannot be had. */
static void update_watchlist(Flush *flush)
{
    g_autoptr(NtFetch) fetch = nt_fetch_new(flush->settings, &flush->key);
    const NtRoundsState *state = nt_rounds_state(nt_forwarder_rounds(flush->forwarder));
    nt_progress_hide(flush->progress);
    while (nt_fetch_step(fetch, state, WATCHLIST_STEP_MS)) {
        if (nt_stop_requested() || nt_monotonic_ms() >= flush->deadline_ms) {
            nt_agent_log("cannot update the watchlist: there was no time left");
            return;
        }
    }
}

static gboolean check_outcome(const Flush *flush, GError **error)
{
    const NtSpoolSummary *summary = &flush->summary;
    if (is_ours(flush, summary->first_unconfirmed))
        return nt_fail(error, NT_ERROR_INVALID,
                       "the sink has set aside %" G_GINT64_FORMAT
                       " blocks, which stay in the spool: %s",
                       summary->set_aside_blocks, summary->set_aside_reason);
    if (!summary->blocks_lost)
        return TRUE;
    g_autofree char *advice = nt_command_loss_advice(summary->damaged_spool);
    return nt_fail(error, NT_ERROR_INVALID, "%s", advice);
}

static gboolean flush_spool(Flush *flush, GError **error)
{
    g_autoptr(NtSpool) spool = flush->spool = nt_command_open_spool(flush->settings, error);
    if (!spool || !nt_spool_check(spool, error) || !refresh(flush, error))
        return FALSE;
    g_autoptr(NtForwarder) forwarder = flush->forwarder =
        nt_forwarder_new(spool, flush->settings, &flush->key);
    flush->last_block = flush->summary.last_block;
    flush->advanced_ms = nt_monotonic_ms();
    flush->notice_at_ms = flush->advanced_ms + FIRST_NOTICE_MS;
    do { /* the heartbeat's receipt may show a loss */
        if (!deliver(flush, error) || !send_heartbeat(flush, error))
            return FALSE;
    } while (!is_delivered(flush));
    update_watchlist(flush);
    return check_outcome(flush, error);
}

int nt_agent_flush(const char *config_path, char **argv)
{
    double timeout = G_MAXINT32;
    const GOptionEntry options[] = {
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout,
         "Give up with exit status 2 after this long (default: never)", "SECONDS"},
        {0},
    };
    const NtCommandLine line = {
        "flush", "Sends the spool, and exits with 0 once the sink has confirmed all of it.",
        options};
    g_autoptr(GError) error = NULL;
    g_autoptr(NtAgentSettings) settings = nt_command_begin(&line, config_path, argv, &error);
    if (settings && !(timeout > 0))
        g_set_error(&error, NT_ERROR, NT_ERROR_INVALID, "--timeout must be above 0");
    Flush flush = {.settings = settings};
    if (!settings || error || !nt_signing_key_load(&flush.key, settings->key_file, &error))
        return nt_command_fail(error);

    nt_stop_on_signals();
    flush.deadline_ms = nt_monotonic_ms() + (gint64)(1000 * MIN(timeout, G_MAXINT32));
    flush.progress = nt_progress_new("Delivering");
    for (int repairs = 0;
         !flush_spool(&flush, &error) && g_error_matches(error, NT_ERROR, NT_ERROR_CORRUPT) &&
         repairs < REPAIRS_MAX;
         repairs++) {
        nt_agent_log("%s", error->message);
        g_clear_error(&error);
    }
    nt_progress_free(flush.progress);
    nt_spool_summary_clear(&flush.summary);
    if (error)
        return nt_command_fail(error);
    g_printerr("%" G_GINT64_FORMAT " records delivered; all that was spooled is confirmed\n",
               flush.records_max);
    return NT_EXIT_DONE;
}
