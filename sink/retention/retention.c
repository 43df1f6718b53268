#include "sink/retention/retention.h"

#include "lib/base/error.h"
#include "lib/base/priority.h"
#include "lib/base/program.h"
#include "lib/table/expired.h"
#include "lib/table/expiry.h"
#include "sink/retention/spared.h"

#define NAME "retention"

enum {
    DAY_MS = 24 * NT_HOUR_MS,
    JUMP_DAYS = 7,
    POLL_US = 100 * 1000,
    /* The embedded store rewrites its sets for each batch. On HBase, each must fit in a lease. */
    EMBEDDED_BATCH_BYTES = 128 * 1024 * 1024,
    HBASE_BATCH_BYTES = 4 * 1024 * 1024,
    BATCH_HOURS = 100 * 1000,
};

static void set_time(json_t *object, const char *name, gint64 time_ms)
{
    json_object_set_new(object, name, json_integer(time_ms));
}

static gboolean has_jumped(const json_t *state, gint64 now_ms)
{
    return now_ms - nt_json_int(state, "clock") > (gint64)JUMP_DAYS * DAY_MS;
}

/* `clock` follows the sink's, but not over a jump ahead. */
static gboolean follow_clock(json_t *state, gpointer copy, GError **error G_GNUC_UNUSED)
{
    gint64 now_ms = nt_now_ms();
    if (json_object_size(state) == 0) {
        set_time(state, "first_run", now_ms);
        set_time(state, "clock_set", now_ms);
        set_time(state, "clock", now_ms);
    }
    if (!has_jumped(state, now_ms) && ABS(now_ms - nt_json_int(state, "clock")) > NT_HOUR_MS)
        set_time(state, "clock", now_ms);
    json_object_update(copy, state);
    return TRUE;
}

static json_t *read_state(NtSink *sink, GError **error)
{
    g_autoptr(json_t) state = json_object();
    return nt_registry_edit(sink->tables->store, NT_KIND_RETENTION, NAME, follow_clock, state,
                            error)
               ? g_steal_pointer(&state)
               : NULL;
}

typedef struct {
    NtSink *sink;
    NtWorker *worker; /* NULL for a preview */
    NtSpared *spared;
    gint64 days, until_ms;
} Pass;

static gboolean go_on(gpointer user_data, GError **error)
{
    NtWorker *worker = ((Pass *)user_data)->worker;
    gboolean held = TRUE;
    if (worker && nt_worker_stopping(worker))
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink is stopping");
    return (!worker || nt_worker_lease(worker, NAME, &held, error)) &&
           (held || nt_fail(error, NT_ERROR_CONFLICT, "another sink has taken over"));
}

static gboolean refresh(gpointer pass, GError **error)
{
    return nt_spared_refresh(((Pass *)pass)->spared, error);
}

static gboolean spares(const NtRecord *record, gpointer pass)
{
    return nt_spared_holds(((Pass *)pass)->spared, record);
}

static json_t *time_text(const Pass *pass, gint64 time_ms)
{
    char text[NT_TIME_TEXT_BYTES];
    nt_time_format(time_ms / 1000 * 1000,
                   nt_time_zone_offset_minutes(pass->sink->config->zone, time_ms), text);
    return json_string(text);
}

static gboolean announce(const NtExpiryCount *batch, gpointer user_data, GError **error)
{
    const Pass *pass = user_data;
    g_autoptr(json_t) entry =
        json_pack("{ss s{sI so} s{sI sI}}", "route", NAME, "parameters", "days",
                  (json_int_t)pass->days, "stored_until", time_text(pass, pass->until_ms), "counts",
                  "hours", (json_int_t)batch->hours, "records", (json_int_t)batch->records);
    return nt_audit_log_append(pass->sink->audit_log, entry, error);
}

static json_t *expire(Pass *pass, const json_t *state, gint64 now_ms, GError **error)
{
    g_autoptr(NtSpared) spared = pass->spared = nt_spared_new(pass->sink);
    pass->until_ms = MAX(now_ms - pass->days * DAY_MS, 0);
    NtExpiry expiry = {
        .until_ms = pass->until_ms,
        .first_run_ms = nt_json_int(state, "first_run"),
        .clock_set_ms = nt_json_int(state, "clock_set"),
        .is_preview = !pass->worker,
        .batch_bytes = pass->sink->config->on_hbase ? HBASE_BATCH_BYTES : EMBEDDED_BATCH_BYTES,
        .batch_hours = BATCH_HOURS,
        .pace = {go_on, pass},
        .refresh = refresh,
        .spares = spares,
        .announce = announce,
    };
    if (!nt_expiry_run(pass->sink->tables, &expiry, error))
        return NULL;
    return json_pack("{sI so sI sI sI sI sI}", "days", (json_int_t)pass->days, "stored_until",
                     time_text(pass, pass->until_ms), "hours", (json_int_t)expiry.expired.hours,
                     "records", (json_int_t)expiry.expired.records, "spared_hours",
                     (json_int_t)expiry.spared.hours, "spared_records",
                     (json_int_t)expiry.spared.records, "damaged_hours",
                     (json_int_t)expiry.damaged.hours);
}

json_t *nt_retention_preview(NtSink *sink, gint64 days, GError **error)
{
    g_autoptr(json_t) state = read_state(sink, error);
    return state ? expire(&(Pass){.sink = sink, .days = days}, state, nt_now_ms(), error) : NULL;
}

static gboolean check_clock(const json_t *state, gint64 now_ms, GError **error)
{
    return !has_jumped(state, now_ms) ||
           nt_fail(error, NT_ERROR_CONFLICT,
                   "the sink's clock is %ld days ahead of its last reading, so nothing is deleted; "
                   "if it is right, run \"notetrail retention run --accept-clock\"",
                   (long)((now_ms - nt_json_int(state, "clock")) / DAY_MS));
}

static gboolean is_due(const NtSink *sink, const json_t *state)
{
    const json_t *last = json_object_get(state, "last");
    gint64 pause_ms = nt_json_text(last, "error") ? NT_HOUR_MS : DAY_MS;
    return sink->config->retention_days &&
           (nt_json_int(state, "asked") > nt_json_int(state, "answered") ||
            ABS(nt_now_ms() - nt_json_int(last, "time")) >= pause_ms);
}

static gboolean update(json_t *state, gpointer changes, GError **error G_GNUC_UNUSED)
{
    json_object_update(state, changes);
    return TRUE;
}

static gboolean run_pass(Pass *pass, const json_t *state, GError **error)
{
    NtTables *tables = pass->sink->tables;
    gint64 now_ms = nt_now_ms();
    g_autoptr(GError) fault = NULL;
    g_autoptr(json_t) counts =
        check_clock(state, now_ms, &fault) ? expire(pass, state, now_ms, &fault) : NULL;
    if (fault) {
        g_warning(NAME ": %s", fault->message);
        /* Whoever has the lease next settles and goes on. */
        if (!go_on(pass, NULL))
            return TRUE;
        if (!nt_removal_settle(tables, NULL, &(NtPace){go_on, pass}, error))
            return FALSE;
    }
    g_autoptr(json_t) changes = json_pack(
        "{sI s{sI sO* ss*}}", "answered", (json_int_t)nt_json_int(state, "asked"), "last", "time",
        (json_int_t)now_ms, "counts", counts, "error", fault ? fault->message : NULL);
    return nt_registry_edit(tables->store, NT_KIND_RETENTION, NAME, update, changes, error);
}

/* A removal that was cut short is settled even if retention has been turned off since. */
static gboolean retain(NtWorker *worker, NtSink *sink, GError **error)
{
    nt_thread_give_way();
    Pass pass = {.sink = sink, .worker = worker, .days = sink->config->retention_days};
    for (gboolean held = FALSE, is_pending; !nt_worker_stopping(worker);) {
        g_autoptr(json_t) state = read_state(sink, error);
        if (!state || !nt_removal_is_pending(sink->tables->store, &is_pending, error))
            return FALSE;
        if (!is_pending && !is_due(sink, state))
            break;
        /* Only what was read under the lease counts. */
        gboolean was_held = held;
        if (!nt_worker_lease(worker, NAME, &held, error))
            return FALSE;
        if (!held)
            g_usleep(5UL * POLL_US);
        else if (was_held && !(is_pending ? nt_removal_settle(sink->tables, NULL,
                                                              &(NtPace){go_on, &pass}, error)
                                          : run_pass(&pass, state, error)))
            return FALSE;
    }
    return TRUE;
}

const NtWork nt_retention_work = {NAME, retain, 60 * 1000};

typedef struct {
    gboolean accepts_clock;
    gint64 number;
} Request;

static gboolean ask(json_t *state, gpointer user_data, GError **error)
{
    Request *request = user_data;
    gint64 now_ms = nt_now_ms();
    if (request->accepts_clock && has_jumped(state, now_ms)) {
        set_time(state, "clock", now_ms);
        set_time(state, "clock_set", now_ms);
    }
    request->number = nt_json_int(state, "asked") + 1;
    json_object_set_new(state, "asked", json_integer(request->number));
    return check_clock(state, now_ms, error);
}

gboolean nt_retention_run(NtSink *sink, gboolean accepts_clock, gint64 wait_ms, json_t **counts,
                          GError **error)
{
    Request request = {.accepts_clock = accepts_clock};
    g_autoptr(json_t) before = read_state(sink, error);
    *counts = NULL;
    if (!before ||
        !nt_registry_edit(sink->tables->store, NT_KIND_RETENTION, NAME, ask, &request, error))
        return FALSE;
    nt_worker_wake(sink, &nt_retention_work);
    for (gint64 end_ms = nt_monotonic_ms() + wait_ms; nt_monotonic_ms() < end_ms;) {
        g_usleep(POLL_US);
        g_autoptr(json_t) state = read_state(sink, error);
        if (!state)
            return FALSE;
        if (nt_json_int(state, "answered") < request.number)
            continue;
        const json_t *last = json_object_get(state, "last");
        *counts = json_deep_copy(json_object_get(last, "counts"));
        return *counts || nt_fail(error, NT_ERROR_CONFLICT, "the pass failed: %s",
                                  nt_json_text(last, "error"));
    }
    return TRUE;
}

/* What is due counts too, because a pass may delete it during the read that this vouches for. */
gboolean nt_retention_horizon(NtSink *sink, gint64 *stored_until_ms, GError **error)
{
    gint64 days = sink->config->retention_days, due_ms = nt_now_ms() - days * DAY_MS;
    g_autoptr(json_t) state = days ? read_state(sink, error) : NULL;
    if ((days && !state) || !nt_expired_until(sink->tables->store, stored_until_ms, error))
        return FALSE;
    if (days && due_ms >= nt_json_int(state, "first_run"))
        *stored_until_ms = MAX(*stored_until_ms, due_ms);
    return TRUE;
}
