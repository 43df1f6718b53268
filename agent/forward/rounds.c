#include "agent/forward/rounds.h"

#include "agent/forward/coverage.h"
#include "agent/redact.h"
#include "agent/spool/append.h"
#include "lib/base/program.h"

enum {
    AUDIT_EVERY_MS = 60 * 60 * 1000,
    /* While blocks are expected, reports are a fifth of the silence so far apart. */
    SILENCE_PER_POLL = 5,
    POLL_MS_MIN = 5,
    POLL_MS_MAX = 5000,
    ECHO_AGE_MS_MAX = 60 * 1000,
};

struct NtRounds {
    NtRoundsState state;
    NtSpool *spool;
    NtWire *wire;
    NtWindow *window;
    NtCoverage *coverage;
    GArray *expected; /* NtBlockRef */
    gint64 poll_at_ms, audit_at_ms, heartbeat_at_ms;
    gint64 activity_ms; /* the last hand-over or confirmation */
    gint64 heard_ms;    /* of the last receipt */
    gint64 echoed_ms;
    gint64 review_ms; /* when a round began that has ended and is not yet reviewed; else 0 */

    /* Of the current round. */
    GArray *questions; /* NtQuestion; the first is being asked */
    NtAskScope scope;
    gint64 began_ms;
    gboolean asking, with_heartbeat;
    NtDigest report_digest;
};

NtRounds *nt_rounds_new(NtSpool *spool, NtWire *wire, NtWindow *window)
{
    const NtAgentSettings *settings = wire->settings;
    NtRounds *rounds = g_new(NtRounds, 1);
    *rounds = (NtRounds){
        .state.route = {g_strv_length((char **)settings->urls), settings->retry_ms_max},
        .spool = spool,
        .wire = wire,
        .window = window,
        .coverage = nt_coverage_new(settings->name),
        .expected = g_array_new(FALSE, FALSE, sizeof(NtBlockRef)),
        .heartbeat_at_ms = G_MAXINT64,
        .questions = g_array_new(FALSE, FALSE, sizeof(NtQuestion)),
    };
    return rounds;
}

void nt_rounds_free(NtRounds *rounds)
{
    nt_coverage_free(rounds->coverage);
    g_array_unref(rounds->expected);
    g_array_unref(rounds->questions);
    g_free(rounds);
}

NtRoundsState *nt_rounds_state(NtRounds *rounds)
{
    return &rounds->state;
}

void nt_rounds_expect(NtRounds *rounds, gint64 now_ms)
{
    rounds->activity_ms = now_ms;
    rounds->poll_at_ms = 0;
}

void nt_rounds_heartbeat_by(NtRounds *rounds, gint64 due_ms)
{
    rounds->heartbeat_at_ms = MIN(rounds->heartbeat_at_ms, due_ms);
    rounds->state.heartbeat_wanted = TRUE;
}

static gint64 next_round_ms(NtRounds *rounds)
{
    nt_window_expected(rounds->window, rounds->expected);
    gint64 due_ms = MIN(rounds->audit_at_ms, rounds->heartbeat_at_ms);
    return rounds->expected->len ? MIN(due_ms, rounds->poll_at_ms) : due_ms;
}

static gboolean begin_round(NtRounds *rounds, gint64 now_ms, GError **error)
{
    rounds->began_ms = now_ms;
    rounds->scope = now_ms >= rounds->audit_at_ms       ? NT_ASK_ALL
                    : now_ms >= rounds->heartbeat_at_ms ? NT_ASK_UNCONFIRMED
                                                        : NT_ASK_WITNESSES;
    rounds->poll_at_ms =
        now_ms + CLAMP((now_ms - rounds->activity_ms) / SILENCE_PER_POLL, POLL_MS_MIN, POLL_MS_MAX);
    return nt_ledger_questions(rounds->spool, rounds->scope, rounds->expected, rounds->questions,
                               error);
}

/* A heartbeat claims that blocks are stored, so it waits for the audit. It needs a fresh receipt
 * to echo, which this round brings if there is none. */
static gboolean may_beat(const NtRounds *rounds, const NtQuestion *question, gint64 now_ms)
{
    return question->current && rounds->state.audited && rounds->scope != NT_ASK_WITNESSES &&
           now_ms >= rounds->heartbeat_at_ms && rounds->state.sink_ms != rounds->echoed_ms &&
           now_ms - rounds->heard_ms < ECHO_AGE_MS_MAX;
}

static gboolean ask(NtRounds *rounds, gint64 now_ms, GError **error)
{
    const NtQuestion *question = &g_array_index(rounds->questions, NtQuestion, 0);
    g_autoptr(NtReport) report = nt_report_new();
    report->from = question->from;
    report->has_heartbeat = rounds->with_heartbeat = may_beat(rounds, question, now_ms);
    if (report->has_heartbeat) {
        if (!nt_coverage_heartbeat(rounds->coverage, rounds->spool, question->stream, nt_now_ms(),
                                   rounds->state.clean_scan_ms, &report->heartbeat, error))
            return FALSE;
        report->heartbeat.echo_ms = rounds->echoed_ms = rounds->state.sink_ms;
        rounds->heartbeat_at_ms = G_MAXINT64;
    }
    rounds->report_digest =
        nt_wire_post_report(rounds->wire, rounds->state.route.url, &question->random, report, NULL);
    rounds->asking = TRUE;
    return TRUE;
}

static gboolean abandon_round(NtRounds *rounds, gint64 now_ms)
{
    g_array_set_size(rounds->questions, 0);
    if (rounds->with_heartbeat)
        rounds->heartbeat_at_ms = now_ms;
    nt_route_failed(&rounds->state.route, now_ms);
    return FALSE;
}

gboolean nt_rounds_start(NtRounds *rounds, gint64 now_ms, gint64 *wake_ms, GError **error)
{
    if (rounds->asking)
        return TRUE;
    if (rounds->questions->len == 0) {
        gint64 due_ms = next_round_ms(rounds);
        due_ms = MAX(due_ms, rounds->state.route.retry_at_ms);
        if (due_ms > now_ms) {
            *wake_ms = MIN(*wake_ms, due_ms);
            return TRUE;
        }
        if (!begin_round(rounds, now_ms, error))
            return abandon_round(rounds, now_ms);
    }
    return ask(rounds, now_ms, error) || abandon_round(rounds, now_ms);
}

static void react(NtRounds *rounds, const NtReceiptEffect *effect, gint64 now_ms)
{
    if (effect->confirmed)
        rounds->activity_ms = now_ms;
    if (effect->set_aside)
        nt_agent_log("blocks set aside by the sink: %u; `status` gives the reason",
                     effect->set_aside);
    if (effect->new_stream)
        nt_agent_log("the sink holds blocks that this spool does not know, as after a restore from "
                     "a disk image; new blocks go to a new stream");
    if (effect->missing)
        nt_agent_log("confirmed blocks that the store no longer holds: %u; sending them again",
                     effect->missing);
    if (effect->missing && rounds->scope != NT_ASK_ALL) {
        rounds->audit_at_ms = 0;
        rounds->state.audited = FALSE;
    }
}

static gboolean end_round(NtRounds *rounds, gint64 now_ms, GError **error)
{
    rounds->review_ms = rounds->began_ms;
    if (rounds->scope != NT_ASK_ALL)
        return TRUE;
    rounds->audit_at_ms = now_ms + AUDIT_EVERY_MS;
    rounds->state.audited = TRUE;
    /* Only blocks that were just found in the store expire, and by the sink's clock. */
    return nt_spool_expire(rounds->spool, rounds->state.sink_ms - rounds->wire->settings->keep_ms,
                           error);
}

gboolean nt_rounds_finish(NtRounds *rounds, const NtReply *reply, gint64 now_ms, GError **error)
{
    NtQuestion *question = &g_array_index(rounds->questions, NtQuestion, 0);
    rounds->asking = FALSE;
    rounds->state.answered = TRUE;
    g_autoptr(NtReceipt) receipt =
        nt_wire_receipt(rounds->wire, reply, &rounds->report_digest, error);
    NtReceiptEffect effect;
    if (!receipt || !nt_ledger_apply(rounds->spool, question, receipt, &effect, error))
        return abandon_round(rounds, now_ms);

    nt_route_succeeded(&rounds->state.route);
    rounds->state.sink_ms = receipt->sink_ms;
    rounds->state.watch_edition = receipt->watch_edition;
    rounds->heard_ms = now_ms;
    rounds->with_heartbeat = FALSE;
    rounds->state.heartbeat_wanted = rounds->heartbeat_at_ms != G_MAXINT64;
    react(rounds, &effect, now_ms);

    guint64 reach = nt_receipt_reach(receipt);
    if (reach >= question->from && reach < question->until)
        question->from = reach + 1;
    else
        g_array_remove_index(rounds->questions, 0);
    return rounds->questions->len || end_round(rounds, now_ms, error) ||
           abandon_round(rounds, now_ms);
}

void nt_rounds_review(NtRounds *rounds)
{
    if (rounds->review_ms)
        nt_window_review(rounds->window, rounds->review_ms);
    rounds->review_ms = 0;
}
