#include "lib/base/error.h"
#include "lib/base/program.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"
#include "sink/watch/alert_row.h"

enum {
    PAGE_ALERTS = 1000,
    PAGE_ALERTS_MAX = 10000,
};

typedef struct {
    NtCall *call;
    NtSlice list;
    const char *kind, *state;
    guint64 limit;
} Listing;

static gboolean is_wanted(const char *wanted, const char *actual)
{
    return !wanted || g_ascii_strcasecmp(wanted, actual ? actual : "") == 0;
}

static gboolean put_alert(const NtAlert *alert, gpointer user_data)
{
    Listing *listing = user_data;
    NtCall *call = listing->call;
    if (!is_wanted(listing->kind, nt_json_text(alert->facts, "kind")) ||
        !is_wanted(listing->state, alert->acknowledgement ? "acknowledged" : "open") ||
        (listing->list.len &&
         !nt_slice_equal(listing->list, nt_slice_of_text(nt_json_text(alert->facts, "list")))))
        return TRUE;
    if (call->rows.count == listing->limit) {
        json_object_set_new(call->summary, "next", nt_json_hex(&alert->key, sizeof alert->key));
        return FALSE;
    }
    nt_rows_alert(&call->rows, alert, call->atlas, call->sink->config->zone);
    return TRUE;
}

static gboolean check_either(const char *name, const char *given, const char *one,
                             const char *other, GError **error)
{
    return is_wanted(given, one) || is_wanted(given, other) ||
           nt_fail(error, NT_ERROR_INVALID, "%s \"%.40s\" is not one of %s, %s", name, given, one,
                   other);
}

static gboolean read_key(NtCall *call, const char *name, NtAlertKey *key, GError **error)
{
    const char *text = nt_call_text(call, name);
    return !text || nt_unhex(text, key, sizeof *key) ||
           nt_fail(error, NT_ERROR_INVALID, "%s \"%.60s\": expected %d hexadecimal digits", name,
                   text, 2 * NT_ALERT_KEY_BYTES);
}

static gboolean answer_alerts(NtCall *call, GError **error)
{
    Listing listing = {.call = call,
                       .kind = nt_call_text(call, "kind"),
                       .state = nt_call_text(call, "state"),
                       .limit = PAGE_ALERTS};
    NtAlertKey start = {0};
    gint64 from_ms = 0, to_ms = NT_TIME_MAX + 1;
    return check_either("kind", listing.kind, "watchlist", "device", error) &&
           check_either("state", listing.state, "open", "acknowledged", error) &&
           nt_call_field(call, "list", NT_TEXT_ID, &listing.list, error) &&
           nt_call_period(call, &from_ms, &to_ms, error) &&
           nt_call_number(call, "limit", 1, PAGE_ALERTS_MAX, &listing.limit, error) &&
           read_key(call, "position", &start, error) && nt_call_atlas(call, error) &&
           nt_call_start_rows(call, nt_alert_columns, error) &&
           nt_alerts_scan(call->sink->tables->store, &start, from_ms, to_ms, put_alert, &listing,
                          error);
}

static gboolean answer_acknowledge(NtCall *call, GError **error)
{
    NtAlertKey key;
    NtSlice comment = {0};
    if (!nt_call_required(call, "key", error) || !read_key(call, "key", &key, error) ||
        !nt_call_field(call, "comment", NT_TEXT_ID, &comment, error))
        return FALSE;
    g_autoptr(json_t) acknowledgement =
        json_pack("{ss sI ss*}", "user", nt_json_text(call->user, "name"), "time",
                  (json_int_t)nt_now_ms(), "comment", nt_call_text(call, "comment"));
    gboolean first;
    if (!nt_alert_acknowledge(call->sink->tables->store, &key, acknowledgement, &first, error))
        return FALSE;
    nt_call_summarise(call, "acknowledged", first);
    return nt_call_say(call, first ? "Acknowledged." : "It was acknowledged before, and stays so.");
}

const NtRoute nt_alerts_routes[] = {
    {"GET", "/v1/alerts", NT_ROLE_AUDITOR, answer_alerts,
     "kind list state from to limit position format", 0},
    {"POST", "/v1/alerts/acknowledge", NT_ROLE_AUDITOR, answer_acknowledge, "key comment", 0},
    {0},
};
