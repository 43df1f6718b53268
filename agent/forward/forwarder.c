#include "agent/forward/forwarder.h"

#include "agent/redact.h"
#include "agent/spool/summary.h"
#include "lib/base/error.h"
#include "lib/base/program.h"

enum {
    /* How soon a block that another thread or process has spooled is noticed. */
    STEP_MS = 25,
    /* The first receipt may show that blocks need no sending, but Flume can work without it. */
    FIRST_RECEIPT_WAIT_MS = 1000,
    SAME_TROUBLE_LOG_MS = 60 * 1000,
    OFFER_SET_ASIDE_EVERY_MS = 60 * 60 * 1000,
};

typedef struct {
    gint64 block;
    guint failures_before; /* of the route, so that requests that fail together count once */
} Request;

struct NtForwarder {
    NtSpool *spool;
    NtWire wire;
    NtWindow *window;
    NtRounds *rounds;
    NtRoute route;        /* of blocks: Flume may be down while receipts work, and the reverse */
    GHashTable *requests; /* a set of Request */
    GArray *waiting;      /* NtBlockRef */
    gint64 spool_version; /* as of `waiting`; 0 after a change of our own */
    GArray *offers;       /* ids of set-aside blocks to send once more; the last is next */
    gint64 offer_at_ms;
    gint64 started_ms, paced_until_ms;
    GError *block_trouble, *receipt_trouble;
    gboolean trouble_noted;
    guint logged_hash;
    gint64 logged_ms;
};

NtForwarder *nt_forwarder_new(NtSpool *spool, const NtAgentSettings *settings,
                              const NtSigningKey *key)
{
    const NtHttpOptions options = {
        .ca_file = settings->ca_file,
        .stall_seconds = settings->stall_seconds,
        .upload_rate_bytes = settings->upload_rate_bytes,
        .reply_bytes_max = NT_ENVELOPE_BYTES_MAX,
    };
    NtForwarder *forwarder = g_new(NtForwarder, 1);
    *forwarder = (NtForwarder){
        .spool = spool,
        .wire = {settings, key, nt_http_new(&options)},
        .window = nt_window_new(settings->resend_ms),
        .route = {g_strv_length((char **)settings->urls), settings->retry_ms_max},
        .requests = g_hash_table_new_full(NULL, NULL, g_free, NULL),
        .waiting = g_array_new(FALSE, FALSE, sizeof(NtBlockRef)),
        .offers = g_array_new(FALSE, FALSE, sizeof(gint64)),
        .started_ms = nt_monotonic_ms(),
        .trouble_noted = TRUE, /* perhaps, by an earlier process */
    };
    forwarder->rounds = nt_rounds_new(spool, &forwarder->wire, forwarder->window);
    return forwarder;
}

void nt_forwarder_free(NtForwarder *forwarder)
{
    nt_http_free(forwarder->wire.http);
    nt_rounds_free(forwarder->rounds);
    nt_window_free(forwarder->window);
    g_hash_table_unref(forwarder->requests);
    g_array_unref(forwarder->waiting);
    g_array_unref(forwarder->offers);
    g_clear_error(&forwarder->block_trouble);
    g_clear_error(&forwarder->receipt_trouble);
    g_free(forwarder);
}

NtRounds *nt_forwarder_rounds(NtForwarder *forwarder)
{
    return forwarder->rounds;
}

gboolean nt_forwarder_has_backlog(const NtForwarder *forwarder)
{
    return forwarder->waiting->len > 0;
}

gboolean nt_forwarder_is_sending(const NtForwarder *forwarder)
{
    return forwarder->offers->len || g_hash_table_size(forwarder->requests);
}

const GError *nt_forwarder_trouble(const NtForwarder *forwarder)
{
    return forwarder->receipt_trouble ? forwarder->receipt_trouble : forwarder->block_trouble;
}

/* Messages that differ only in a number, such as the time that a try took, are the same. */
static guint hash_without_digits(const char *message)
{
    guint hash = 1;
    for (; *message; message++)
        hash = g_ascii_isdigit(*message) ? hash : hash * 33 + (guchar)*message;
    return hash;
}

/* Takes over `cause`, which is NULL after a success. */
static void set_trouble(NtForwarder *forwarder, GError **slot, GError *cause)
{
    gboolean failed = cause != NULL;
    g_clear_error(slot);
    *slot = cause;
    const GError *trouble = nt_forwarder_trouble(forwarder);
    gint64 now_ms = nt_monotonic_ms();
    if (failed) {
        guint hash = hash_without_digits(trouble->message);
        if (hash != forwarder->logged_hash || now_ms - forwarder->logged_ms > SAME_TROUBLE_LOG_MS) {
            nt_agent_log("cannot deliver: %s", trouble->message);
            forwarder->logged_hash = hash;
            forwarder->logged_ms = now_ms;
        }
        const NtRoute *route = forwarder->receipt_trouble
                                   ? &nt_rounds_state(forwarder->rounds)->route
                                   : &forwarder->route;
        nt_spool_note_delivery(forwarder->spool, trouble->message,
                               nt_now_ms() + MAX(route->retry_at_ms - now_ms, 0));
        forwarder->trouble_noted = TRUE;
    } else if (!trouble && forwarder->trouble_noted) {
        if (forwarder->logged_hash)
            g_message("delivery is working again");
        nt_spool_note_delivery(forwarder->spool, NULL, 0);
        forwarder->trouble_noted = FALSE;
        forwarder->logged_hash = 0;
    }
}

static gboolean refresh_window(NtForwarder *forwarder, gint64 now_ms, GError **error)
{
    gint64 version = nt_db_int(forwarder->spool->db, "PRAGMA data_version");
    if (!nt_spool_end(forwarder->spool, error))
        return FALSE;
    if (version != forwarder->spool_version) {
        if (!nt_ledger_waiting(forwarder->spool, NT_WINDOW_BLOCKS, forwarder->waiting, error))
            return FALSE;
        nt_window_update(forwarder->window, forwarder->waiting, now_ms);
        forwarder->spool_version = version;
    }
    /* The sink may have had no room to keep what it set aside, and so cannot replay it. */
    if (now_ms >= forwarder->offer_at_ms) {
        if (!nt_ledger_set_aside(forwarder->spool, forwarder->offers, error))
            return FALSE;
        forwarder->offer_at_ms = now_ms + OFFER_SET_ASIDE_EVERY_MS;
    }
    nt_rounds_review(forwarder->rounds);
    if (forwarder->block_trouble && forwarder->waiting->len == 0) {
        nt_route_succeeded(&forwarder->route);
        set_trouble(forwarder, &forwarder->block_trouble, NULL);
    }
    return TRUE;
}

static gboolean may_send_another(NtForwarder *forwarder, gint64 now_ms)
{
    const NtAgentSettings *settings = forwarder->wire.settings;
    guint in_flight_max =
        forwarder->route.failures || settings->upload_rate_bytes ? 1 : settings->blocks_in_flight;
    return g_hash_table_size(forwarder->requests) < in_flight_max &&
           now_ms >= MAX(forwarder->route.retry_at_ms, forwarder->paced_until_ms) &&
           (nt_rounds_state(forwarder->rounds)->answered ||
            now_ms - forwarder->started_ms >= FIRST_RECEIPT_WAIT_MS);
}

static gint64 take_block(NtForwarder *forwarder, gint64 now_ms)
{
    GArray *offers = forwarder->offers;
    gint64 block = nt_window_take(forwarder->window, now_ms);
    if (!block && offers->len) {
        block = g_array_index(offers, gint64, offers->len - 1);
        g_array_set_size(offers, offers->len - 1);
    }
    return block;
}

static gboolean send_blocks(NtForwarder *forwarder, gint64 now_ms, GError **error)
{
    gint64 rate = forwarder->wire.settings->upload_rate_bytes, block;
    while (may_send_another(forwarder, now_ms) && (block = take_block(forwarder, now_ms))) {
        NtEnvelope envelope = {0};
        g_autoptr(GBytes) payload = NULL;
        gboolean loaded = nt_ledger_load(forwarder->spool, block, &envelope, &payload, error);
        if (!payload) {
            nt_window_sent(forwarder->window, block, NT_SENT_FAILED, now_ms);
            return loaded;
        }
        Request *request = g_new(Request, 1);
        *request = (Request){block, forwarder->route.failures};
        g_hash_table_add(forwarder->requests, request);
        nt_wire_post_block(&forwarder->wire, forwarder->route.url, &envelope, request);
        /* libcurl's cap does not bite on a request that fits its buffer. */
        if (rate)
            forwarder->paced_until_ms = now_ms + 1000 * (gint64)envelope.content.len / rate;
    }
    return TRUE;
}

static gboolean may_be_about_the_block(long status)
{
    return status == 400 || status == 413 || status == 422 || status == 500;
}

static void finish_block(NtForwarder *forwarder, const NtReply *reply, gint64 now_ms)
{
    const Request *request = reply->tag;
    GError *cause = NULL;
    if (nt_reply_check(reply, &cause)) {
        nt_window_sent(forwarder->window, request->block, NT_SENT_HANDED_OVER, now_ms);
        nt_route_succeeded(&forwarder->route);
        nt_rounds_expect(forwarder->rounds, now_ms);
    } else {
        nt_window_sent(forwarder->window, request->block,
                       may_be_about_the_block(reply->status) ? NT_SENT_REJECTED : NT_SENT_FAILED,
                       now_ms);
        if (request->failures_before == forwarder->route.failures)
            nt_route_failed(&forwarder->route, now_ms);
    }
    set_trouble(forwarder, &forwarder->block_trouble, cause);
    g_hash_table_remove(forwarder->requests, request);
}

/* Takes over `cause`. */
static gboolean survive(NtForwarder *forwarder, GError **slot, GError *cause, GError **error)
{
    if (g_error_matches(cause, NT_ERROR, NT_ERROR_CORRUPT) &&
        nt_spool_needs_replacing(forwarder->spool->path)) {
        g_propagate_error(error, cause);
        return FALSE;
    }
    set_trouble(forwarder, slot, cause);
    return TRUE;
}

gboolean nt_forwarder_step(NtForwarder *forwarder, gboolean may_send, GError **error)
{
    GError *cause = NULL;
    gint64 now_ms = nt_monotonic_ms(), wake_ms = now_ms + STEP_MS;
    if (!refresh_window(forwarder, now_ms, &cause) ||
        (may_send && !send_blocks(forwarder, now_ms, &cause))) {
        nt_route_failed(&forwarder->route, now_ms);
        if (!survive(forwarder, &forwarder->block_trouble, g_steal_pointer(&cause), error))
            return FALSE;
    }
    if (!nt_rounds_start(forwarder->rounds, now_ms, &wake_ms, &cause) &&
        !survive(forwarder, &forwarder->receipt_trouble, g_steal_pointer(&cause), error))
        return FALSE;

    g_autoptr(NtReply) reply = nt_http_wait(forwarder->wire.http, (int)(wake_ms - now_ms));
    if (!reply)
        return TRUE;
    if (reply->tag) {
        finish_block(forwarder, reply, nt_monotonic_ms());
        return TRUE;
    }
    nt_rounds_finish(forwarder->rounds, reply, nt_monotonic_ms(), &cause);
    forwarder->spool_version = 0;
    return survive(forwarder, &forwarder->receipt_trouble, cause, error);
}
