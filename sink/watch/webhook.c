/* Posts each alert to the configured URL until it is taken. */
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/http/client.h"
#include "sink/watch/alert_row.h"
#include "sink/watch/watch.h"

enum {
    ALERTS_PER_ROUND = 64,
    STEP_MS = 100,
    REQUEST_SECONDS = 15,
    REPLY_BYTES_MAX = 1024 * 1024,
    FIRST_WAIT_MS = 250,
    WAIT_MS_MAX = 60 * 1000,
};

typedef struct {
    NtWorker *worker;
    NtSink *sink;
    NtHttp *http;
    /* Moves past an alert that fails, so that one which the receiver refuses blocks no other. */
    NtAlertKey after;
    gint64 wait_ms; /* after the last failure; 0 once something has been taken */
    gboolean failed_this_pass, given_up;
    GError *error; /* of the store */
} Sender;

static gboolean may_go_on(Sender *sender)
{
    gboolean held = FALSE;
    sender->given_up = sender->given_up || sender->error || nt_worker_stopping(sender->worker) ||
                       !nt_worker_lease(sender->worker, "webhook", &held, &sender->error) || !held;
    return !sender->given_up;
}

static char *signed_url(const NtSinkConfig *config, GBytes *body)
{
    const char *url = config->webhook_url, *secret = config->webhook_secret;
    if (!secret)
        return g_strdup(url);
    NtSlice text = nt_slice_of_bytes(body);
    g_autofree char *signature = g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)secret,
                                                         strlen(secret), text.data, text.len);
    return g_strconcat(url, strchr(url, '?') ? "&" : "?", "signature=", signature, NULL);
}

static gboolean post(Sender *sender, GBytes *body, GError **error)
{
    const NtSinkConfig *config = sender->sink->config;
    if (!sender->http)
        sender->http = nt_http_new(&(NtHttpOptions){.ca_file = config->webhook_ca_file,
                                                    .stall_seconds = REQUEST_SECONDS,
                                                    .reply_bytes_max = REPLY_BYTES_MAX});
    g_autofree char *url = signed_url(config, body);
    nt_http_start(sender->http, url, "application/json", body, NULL);
    gint64 deadline_ms = nt_monotonic_ms() + REQUEST_SECONDS * 1000;
    while (nt_monotonic_ms() < deadline_ms && may_go_on(sender)) {
        g_autoptr(NtReply) reply = nt_http_wait(sender->http, STEP_MS);
        if (reply)
            return nt_reply_check(reply, error);
    }
    g_clear_pointer(&sender->http, nt_http_free);
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "no answer within %d seconds", REQUEST_SECONDS);
}

static void back_off(Sender *sender, const GError *cause)
{
    if (sender->wait_ms == 0 && !sender->given_up)
        g_warning("webhook: %s; it will be tried until it works", cause->message);
    sender->failed_this_pass = TRUE;
    g_clear_pointer(&sender->http, nt_http_free); /* a reload may have mended its settings */
    sender->wait_ms = CLAMP(2 * sender->wait_ms, FIRST_WAIT_MS, WAIT_MS_MAX);
    gint64 until_ms = nt_monotonic_ms() + sender->wait_ms;
    while (nt_monotonic_ms() < until_ms && may_go_on(sender))
        g_usleep(STEP_MS * 1000);
}

typedef struct {
    const NtAtlas *atlas;
    GTimeZone *zone;
    GArray *keys, *taken; /* NtAlertKey */
    GPtrArray *bodies;    /* GBytes, one for each of `keys` */
} Round;

static gboolean prepare(const NtAlert *alert, gpointer user_data)
{
    Round *round = user_data;
    if (alert->sent) {
        g_array_append_val(round->taken, alert->key);
    } else if (alert->facts) {
        GString *body = g_string_new(NULL);
        NtRows rows = nt_rows_start(body, NT_FORMAT_JSON, nt_alert_columns);
        nt_rows_alert(&rows, alert, round->atlas, round->zone);
        g_array_append_val(round->keys, alert->key);
        g_ptr_array_add(round->bodies, g_string_free_to_bytes(body));
    }
    return TRUE;
}

static void send_round(Sender *sender, const GArray *unsent)
{
    NtSink *sink = sender->sink;
    g_autoptr(NtAtlas) atlas = nt_atlas_cache_get(sink->atlas, &sender->error);
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(NtAlertKey));
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(NtAlertKey));
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    Round round = {atlas, sink->config->zone, keys, taken, bodies};
    if (!atlas || !nt_alerts_get(sink->tables->store, unsent, prepare, &round, &sender->error))
        return;

    g_autoptr(GError) cause = NULL;
    sender->after = g_array_index(unsent, NtAlertKey, unsent->len - 1);
    for (guint i = 0; i < keys->len && !cause; i++) {
        if (post(sender, bodies->pdata[i], &cause)) {
            g_array_append_val(taken, g_array_index(keys, NtAlertKey, i));
            sender->wait_ms = 0;
        } else {
            sender->after = g_array_index(keys, NtAlertKey, i);
        }
    }
    if (!sender->error && nt_alerts_mark_sent(sink->tables->store, taken, &sender->error) && cause)
        back_off(sender, cause);
}

static gboolean send_alerts(NtWorker *worker, NtSink *sink, GError **error)
{
    Sender sender = {.worker = worker, .sink = sink};
    g_autoptr(GArray) unsent = g_array_new(FALSE, FALSE, sizeof(NtAlertKey));
    while (sink->config->webhook_url && !sender.error && !sender.given_up &&
           nt_alerts_unsent(sink->tables->store, &sender.after, ALERTS_PER_ROUND,
                            g_array_set_size(unsent, 0), &sender.error)) {
        if (unsent->len == 0) {
            /* While the receiver fails, this run goes round again and keeps its backoff. */
            if (!sender.failed_this_pass)
                break;
            sender.failed_this_pass = FALSE;
            sender.after = (NtAlertKey){0};
        } else if (may_go_on(&sender)) {
            send_round(&sender, unsent);
        }
    }
    g_clear_pointer(&sender.http, nt_http_free);
    return nt_pass_on(TRUE, sender.error, error);
}

const NtWork nt_webhook_work = {"webhook", send_alerts, 2000};
