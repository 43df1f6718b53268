#include "sink/intake/intake.h"

#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/block/payload.h"
#include "lib/table/receipts.h"
#include "sink/access/agents.h"
#include "sink/intake/probe.h"
#include "sink/shared/meters.h"
#include "sink/watch/alerts.h"
#include "sink/watch/reporters.h"
#include "sink/watch/watch.h"

enum {
    WAITING_BYTES_MAX = 128 * 1024 * 1024,
    BATCH_BYTES_FULL = 32 * 1024 * 1024,
    SMALL_BLOCK_RECORDS = 256,
    SMALL_BLOCK_BYTES = 16 * 1024,
    DEVICES_LISTED_MAX = 100,
};

struct NtIntake {
    NtSink *sink;
    NtReporters *reporters;
    GMutex lock;
    GCond changed;
    guint turns_free;
};

NtIntake *nt_intake_new(NtSink *sink)
{
    NtIntake *intake = g_new0(NtIntake, 1);
    intake->sink = sink;
    intake->reporters = nt_reporters_new();
    intake->turns_free = g_get_num_processors() + 1;
    g_mutex_init(&intake->lock);
    g_cond_init(&intake->changed);
    return intake;
}

void nt_intake_free(NtIntake *intake)
{
    nt_reporters_free(intake->reporters);
    g_mutex_clear(&intake->lock);
    g_cond_clear(&intake->changed);
    g_free(intake);
}

/* Cells are many times larger than their block, so only a few threads make them at once, and none
 * while too many wait for the store. */
static void take_turn(NtIntake *intake)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&intake->lock);
    while (intake->turns_free == 0 || nt_writer_bytes(intake->sink->writer) > WAITING_BYTES_MAX)
        g_cond_wait(&intake->changed, &intake->lock);
    intake->turns_free--;
}

static void wake_next(NtIntake *intake, guint turns_freed)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&intake->lock);
    intake->turns_free += turns_freed;
    g_cond_signal(&intake->changed);
}

/* What one call is about to write. */
typedef struct {
    NtIntake *intake;
    const char *address; /* of a sender whose junk is limited, or NULL */
    NtWatchUse watch;
    NtBatch *cells, *receipts;
    json_t *alerts;
    GHashTable *fresh_reporters;
    guint64 blocks, records; /* staged since the last commit */
    /* Of the block being staged. */
    const char *agent_name;
    const json_t *agent;
    json_t *hits;
} Load;

static gboolean load_begin(Load *load, NtIntake *intake, const char *address, GError **error)
{
    *load = (Load){
        .intake = intake,
        .address = address,
        .cells = nt_batch_new(),
        .receipts = nt_batch_new(),
        .alerts = json_object(),
        .hits = json_object(),
        .fresh_reporters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return nt_watch_use_begin(intake->sink->watch, &load->watch, error);
}

static void load_clear(Load *load)
{
    nt_watch_use_end(&load->watch);
    nt_batch_free(load->cells);
    nt_batch_free(load->receipts);
    json_decref(load->alerts);
    json_decref(load->hits);
    g_hash_table_unref(load->fresh_reporters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Load, load_clear)

static gboolean write_batch(NtIntake *intake, NtBatch *batch, GError **error)
{
    gboolean ok = TRUE;
    if (nt_batch_bytes(batch)) {
        NtMeters *meters = intake->sink->meters;
        gint64 began_us = g_get_monotonic_time();
        ok = nt_writer_commit(intake->sink->writer, batch, error);
        nt_histogram_add(&meters->writes, g_get_monotonic_time() - began_us);
        meters->write_faults += !ok;
    }
    wake_next(intake, 0);
    return ok;
}

static gboolean commit(Load *load, GError **error)
{
    NtIntake *intake = load->intake;
    NtSink *sink = intake->sink;
    /* Alerts and receipts share a table, within which HBase keeps no order. */
    if (json_object_size(load->alerts)) {
        if (!nt_alerts_stage(sink->tables->store, load->alerts, load->cells, error) ||
            !write_batch(intake, load->cells, error))
            return FALSE;
        json_object_clear(load->alerts);
        nt_worker_wake(sink, &nt_webhook_work);
    }
    nt_batch_absorb(load->cells, load->receipts);
    if (!write_batch(intake, load->cells, error))
        return FALSE;
    sink->meters->blocks += load->blocks;
    sink->meters->records += load->records;
    load->blocks = load->records = 0;
    if (g_hash_table_size(load->fresh_reporters)) {
        nt_reporters_remember(intake->reporters, load->fresh_reporters);
        nt_worker_wake(sink, &nt_reporters_work);
    }
    return TRUE;
}

static void take_hit(const NtRecord *record, const NtWatchHit *hit, gpointer user_data)
{
    Load *load = user_data;
    nt_alerts_add_hit(load->hits, load->watch.snapshot, record, hit, FALSE);
}

static void match_record(const NtRecord *record, gpointer user_data)
{
    Load *load = user_data;
    nt_watch_index_match(load->watch.snapshot->index, record, take_hit, load);
}

/* The caller has a turn. */
static gboolean stage_records(Load *load, const NtUnpacker *records, NtSource source,
                              NtStaged *staged, GError **error)
{
    source.user_data = load;
    source.staging = load->watch.snapshot->index ? match_record : NULL;
    guint64 records_before = staged->records;
    gboolean ok =
        nt_stage_records(load->intake->sink->tables, records, &source, load->cells, staged, error);
    if (ok) {
        json_object_update(load->alerts, load->hits);
        load->records += staged->records - records_before;
    }
    json_object_clear(load->hits);
    return ok;
}

gboolean nt_intake_records(NtIntake *intake, const NtUnpacker *records, const char *source_name,
                           NtStaged *staged, GError **error)
{
    for (gboolean again = TRUE; again;) {
        g_auto(Load) load;
        if (!load_begin(&load, intake, NULL, error))
            return FALSE;
        take_turn(intake);
        gboolean ok = stage_records(&load, records, (NtSource){.name = source_name}, staged, error);
        wake_next(intake, 1);
        if (!ok || !commit(&load, error) || !nt_watch_use_check(&load.watch, &again, error))
            return FALSE;
    }
    return TRUE;
}

/* An id counts as reported even while it awaits approval: that is how a copied id first shows. */
static gboolean may_report(NtSlice device, gpointer user_data)
{
    Load *load = user_data;
    nt_reporters_stage(load->intake->reporters, load->agent_name, device, load->cells,
                       load->fresh_reporters);
    return nt_agent_may_report(load->agent, device);
}

static gboolean stage_block(Load *load, const NtEnvelope *block, const json_t *agent,
                            NtStaged *staged, GError **error)
{
    take_turn(load->intake);
    NtUnpacker records;
    g_autoptr(GBytes) packed = nt_payload_open(block->content, &records, error);
    /* A few records need no turn, and may wait for their names' codes together with many others. */
    gboolean is_small = packed && records.left <= SMALL_BLOCK_RECORDS &&
                        g_bytes_get_size(packed) <= SMALL_BLOCK_BYTES;
    if (is_small)
        wake_next(load->intake, 1);
    load->agent_name = block->agent;
    load->agent = agent;
    NtSource source = {.name = block->agent, .may_report = may_report};
    gboolean ok = packed && stage_records(load, &records, source, staged, error);
    if (!is_small)
        wake_next(load->intake, 1);
    return ok;
}

/* Only what no agent signed is counted, so junk locks out nobody who shares its address. */
static gboolean check_junk_rate(const Load *load, GError **error)
{
    NtSink *sink = load->intake->sink;
    gint64 limit = sink->config->failures_per_minute;
    return !load->address || nt_limiter_add(sink->failures, load->address, 1) <= limit ||
           nt_fail(error, NT_ERROR_THROTTLED,
                   "more than %" G_GINT64_FORMAT
                   " failed requests a minute from this address; try again later",
                   limit);
}

static json_t *list_devices(GHashTable *devices)
{
    json_t *list = json_array();
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(devices), (GCompareFunc)strcmp);
    for (GList *name = names; name && json_array_size(list) < DEVICES_LISTED_MAX; name = name->next)
        json_array_append_new(list, json_string(name->data));
    return list;
}

/* Puts a "reason" into `facts` unless all went well. Returns whether the block is finished with:
 * bad records never improve, but a device may be approved and a fault may be this release's. */
static gboolean explain(const GError *fault, const NtStaged *staged, json_t *facts)
{
    if (fault) {
        json_object_set_new(facts, "reason", nt_json_string(fault->message));
        return FALSE;
    }
    if (g_hash_table_size(staged->refused_devices)) {
        json_t *devices = list_devices(staged->refused_devices);
        json_object_set_new(facts, "devices", devices);
        json_object_set_new(facts, "reason",
                            json_sprintf("device \"%s\" awaits approval for agent \"%s\"",
                                         json_string_value(json_array_get(devices, 0)),
                                         nt_json_text(facts, "agent")));
        return FALSE;
    }
    if (staged->bad_records)
        json_object_set_new(facts, "reason",
                            json_sprintf("%" G_GUINT64_FORMAT " bad records, the rest stored; %s",
                                         staged->bad_records, staged->first_fault));
    return TRUE;
}

static gboolean stage_event(Load *load, NtSlice event, guint *set_aside, GError **error)
{
    NtIntake *intake = load->intake;
    const NtProbe *probe = nt_probe_open(event, &intake->sink->config->key);
    if (probe) {
        nt_probe_stage(probe, load->receipts);
        return TRUE;
    }
    g_autoptr(GError) fault = NULL;
    g_autoptr(json_t) agent = NULL;
    g_auto(NtStaged) staged = {0};
    NtEnvelope block = {0};
    if (event.len > NT_ENVELOPE_BYTES_MAX)
        g_set_error(&fault, NT_ERROR, NT_ERROR_TOO_LARGE, "the event is larger than %d bytes",
                    NT_ENVELOPE_BYTES_MAX);
    else if (nt_envelope_open(event, NT_ENVELOPE_BLOCK, &block, &fault))
        agent = nt_agent_of_envelope(intake->sink->directory, &block, &fault);
    if (agent)
        stage_block(load, &block, agent, &staged, &fault);
    if (fault && (fault->code == NT_ERROR_UNAVAILABLE || fault->code == NT_ERROR_CORRUPT)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return FALSE;
    }
    if (!agent && !check_junk_rate(load, error))
        return FALSE;

    g_autoptr(json_t) facts = json_pack("{sb ss}", "signed", agent != NULL, "agent", block.agent);
    gboolean finished = explain(fault, &staged, facts), kept = TRUE;
    const char *reason = nt_json_text(facts, "reason");
    if (reason && !nt_set_aside_put(intake->sink->set_aside, event, facts, &kept, error))
        return FALSE;
    *set_aside += reason != NULL;
    load->blocks += finished && kept;
    if (agent)
        nt_receipts_stage(load->receipts, &block, finished && kept ? NULL : reason);
    return TRUE;
}

static gboolean take_events(NtIntake *intake, const NtSlice *events, gsize count,
                            const char *address, guint *set_aside, GError **error)
{
    for (gboolean again = TRUE; again;) {
        g_auto(Load) load;
        if (!load_begin(&load, intake, address, error))
            return FALSE;
        *set_aside = 0;
        for (gsize i = 0; i < count; i++)
            if (!stage_event(&load, events[i], set_aside, error) ||
                (nt_batch_bytes(load.cells) >= BATCH_BYTES_FULL && !commit(&load, error)))
                return FALSE;
        if (!commit(&load, error) || !nt_watch_use_check(&load.watch, &again, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean take_and_count(NtIntake *intake, const NtSlice *events, gsize count,
                               const char *address, guint *set_aside, GError **error)
{
    NtMeters *meters = intake->sink->meters;
    GError *fault = NULL;
    if (take_events(intake, events, count, address, set_aside, &fault))
        meters->set_aside += *set_aside;
    else if (!g_error_matches(fault, NT_ERROR, NT_ERROR_THROTTLED))
        meters->intake_faults++;
    return nt_pass_on(TRUE, fault, error);
}

gboolean nt_intake_events(NtIntake *intake, const NtSlice *events, gsize count, guint *set_aside,
                          GError **error)
{
    if (!set_aside)
        intake->sink->meters->flume_batch_ms = nt_monotonic_ms();
    return take_and_count(intake, events, count, NULL, set_aside ? set_aside : &(guint){0}, error);
}

gboolean nt_intake_posted(NtIntake *intake, NtSlice event, const char *address, GError **error)
{
    return take_and_count(intake, &event, 1, address, &(guint){0}, error);
}
