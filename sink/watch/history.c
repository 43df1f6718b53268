/* Checks new entries against the sightings that are stored. A check that is cut short starts
 * again, which raises nothing twice. */
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/note/lookalike.h"
#include "lib/query/search.h"
#include "sink/watch/alerts.h"
#include "sink/watch/watch.h"

enum {
    /* Past these, one scan of a table beats a search or a get for each entry. */
    SEARCHES_MAX = 16,
    MASKED_SERIALS_MAX = 200,
    ROWS_PER_GET = 20000,
    ALERTS_PER_WRITE = 4000,
    SIGHTINGS_PER_GLANCE = 1024,
    WAIT_STEP_US = 20000,
};

#define LEASE "watchlist history"

typedef struct {
    NtWorker *worker;
    NtSink *sink;
    NtWatchSnapshot *snapshot;
    guint8 *is_new;   /* by entry */
    GArray *serials;  /* NtSerial: the new entries that are one */
    GArray *searches; /* guint32: the numbers of the other new entries */
    json_t *raising;
    guint64 sightings;
    gboolean given_up;
    GError *error;
} Check;

static gboolean may_go_on(Check *check)
{
    gboolean held = FALSE;
    check->given_up = check->given_up || check->error || nt_worker_stopping(check->worker) ||
                      !nt_worker_lease(check->worker, LEASE, &held, &check->error) || !held;
    return !check->given_up;
}

static gboolean write_alerts(Check *check)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    if (json_object_size(check->raising) == 0)
        return TRUE;
    if (!nt_alerts_stage(check->sink->tables->store, check->raising, batch, &check->error) ||
        !nt_writer_commit(check->sink->writer, batch, &check->error))
        return FALSE;
    json_object_clear(check->raising);
    nt_worker_wake(check->sink, &nt_webhook_work);
    return TRUE;
}

static void take_hit(const NtRecord *record, const NtWatchHit *hit, gpointer user_data)
{
    Check *check = user_data;
    if (check->is_new[nt_watch_snapshot_number(check->snapshot, hit)])
        nt_alerts_add_hit(check->raising, check->snapshot, record, hit, TRUE);
}

static gboolean take_sighting(const NtSighting *sighting, NtMatch match G_GNUC_UNUSED,
                              gpointer user_data)
{
    Check *check = user_data;
    nt_watch_index_match(check->snapshot->index, &sighting->record, take_hit, check);
    return (json_object_size(check->raising) < ALERTS_PER_WRITE || write_alerts(check)) &&
           (++check->sightings % SIGHTINGS_PER_GLANCE || may_go_on(check));
}

/* Takes `plan`. */
static void run_plan(Check *check, NtPlan *plan)
{
    g_autoptr(GError) fault = NULL;
    if (may_go_on(check) && !nt_plan_run(plan, NULL, take_sighting, check, NULL, &fault) &&
        !check->error)
        check->error = g_steal_pointer(&fault);
    nt_plan_free(plan);
}

static void scan_family(Check *check, NtFamily family)
{
    NtPlan *plan = nt_plan_new(check->sink->tables);
    nt_plan_scan(plan, family, NT_MATCH_EXACT, nt_slice(NULL, 0), nt_slice(NULL, 0), NULL);
    run_plan(check, plan);
}

static void get_serials(Check *check, NtFamily family, const GArray *serials)
{
    for (guint at = 0; at < serials->len && !check->given_up; at += ROWS_PER_GET) {
        g_autoptr(GArray) some = g_array_new(FALSE, FALSE, sizeof(NtSerial));
        g_array_append_vals(some, &g_array_index(serials, NtSerial, at),
                            MIN(ROWS_PER_GET, serials->len - at));
        NtPlan *plan = nt_plan_new(check->sink->tables);
        nt_plan_get(plan, family, NT_MATCH_EXACT, some);
        run_plan(check, plan);
    }
}

static void check_fully_read(Check *check)
{
    if (check->searches->len > SEARCHES_MAX) {
        scan_family(check, NT_FAMILY_NOTES);
        return;
    }
    get_serials(check, NT_FAMILY_NOTES, check->serials);
    for (guint i = 0; i < check->searches->len; i++) {
        guint32 number = g_array_index(check->searches, guint32, i);
        NtSearch search = {nt_watch_snapshot_entry(check->snapshot, number).selector, FALSE};
        run_plan(check, nt_search_plan(check->sink->tables, &search));
    }
}

static void check_partly_read(Check *check)
{
    if (check->searches->len || check->serials->len > MASKED_SERIALS_MAX) {
        scan_family(check, NT_FAMILY_PARTIAL);
        return;
    }
    g_autoptr(GArray) maskings = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    for (guint i = 0; i < check->serials->len; i++)
        nt_serial_add_maskings(&g_array_index(check->serials, NtSerial, i), maskings);
    get_serials(check, NT_FAMILY_PARTIAL, maskings);
}

static void note_new_entry(Check *check, guint32 number)
{
    NtSelector selector = nt_watch_snapshot_entry(check->snapshot, number).selector;
    check->is_new[number] = TRUE;
    if (selector.kind == NT_SELECT_SERIAL)
        g_array_append_val(check->serials, selector.first);
    else
        g_array_append_val(check->searches, number);
}

static void find_new_entries(Check *check, const json_t *heads)
{
    guint32 first = 0;
    for (gsize i = 0; i < json_array_size(heads); i++) {
        const json_t *pages = json_object_get(json_array_get(heads, i), "pages");
        for (gsize j = 0; j < json_array_size(pages); j++) {
            const json_t *page = json_array_get(pages, j);
            guint32 end = first + nt_json_int(page, "entries");
            for (guint32 number = first + nt_json_int(page, "checked"); number < end; number++)
                note_new_entry(check, number);
            first = end;
        }
    }
}

/* The embedded store has one sink, so there it waits for no other. */
static void wait_for_intake(Check *check, gint64 seen_ms)
{
    gint64 start_ms = seen_ms + (check->sink->config->on_hbase ? NT_WATCH_GRACE_MS : 0);
    while ((nt_monotonic_ms() < start_ms || nt_watch_older_copies_in_use(check->sink->watch)) &&
           may_go_on(check))
        g_usleep(WAIT_STEP_US);
}

static gboolean has_new_entries(const json_t *head)
{
    return nt_watchlist_count(head, "checked") < nt_watchlist_count(head, "entries");
}

static gboolean check_lists(NtWorker *worker, NtSink *sink, const json_t *heads, GError **error)
{
    gint64 seen_ms = nt_monotonic_ms();
    nt_watch_outdate(sink->watch);
    g_autoptr(NtWatchSnapshot) snapshot = nt_watch_get(sink->watch, error);
    if (!snapshot || snapshot->edition != nt_watchlists_edition(heads))
        return snapshot != NULL;

    g_autofree guint8 *is_new = g_malloc0(snapshot->entries->len);
    g_autoptr(GArray) serials = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    g_autoptr(GArray) searches = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(json_t) raising = json_object();
    Check check = {worker, sink, snapshot, is_new, serials, searches, .raising = raising};
    find_new_entries(&check, heads);
    wait_for_intake(&check, seen_ms);
    check_fully_read(&check);
    check_partly_read(&check);
    gboolean done = may_go_on(&check) && write_alerts(&check);
    for (gsize i = 0; done && i < json_array_size(heads); i++) {
        const json_t *head = json_array_get(heads, i);
        done = !has_new_entries(head) ||
               nt_watchlist_mark_checked(sink->tables->store, head, &check.error);
    }
    return nt_pass_on(TRUE, check.error, error);
}

static gboolean check_history(NtWorker *worker, NtSink *sink, GError **error)
{
    NtStore *store = sink->tables->store;
    g_autoptr(json_t) heads = nt_watchlists_read(store, error);
    gboolean needed = FALSE, held = FALSE;
    for (gsize i = 0; i < json_array_size(heads); i++)
        needed |= has_new_entries(json_array_get(heads, i));
    if (!needed)
        return heads != NULL;
    return nt_worker_lease(worker, LEASE, &held, error) &&
           (!held ||
            (check_lists(worker, sink, heads, error) && nt_watchlists_sweep(store, error)));
}

const NtWork nt_history_work = {"watchlists", check_history, 2000};
