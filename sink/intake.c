#include "sink/intake.h"

#include "lib/base/error.h"
#include "lib/block/payload.h"
#include "lib/table/receipts.h"
#include "sink/access/agents.h"

enum {
    WAITING_BYTES_MAX = 128 * 1024 * 1024,
    BATCH_BYTES_FULL = 32 * 1024 * 1024,
    DEVICES_LISTED_MAX = 100,
};

struct NtIntake {
    NtSink *sink;
    GMutex lock;
    GCond changed;
    guint turns_free;
};

NtIntake *nt_intake_new(NtSink *sink)
{
    NtIntake *intake = g_new0(NtIntake, 1);
    intake->sink = sink;
    intake->turns_free = g_get_num_processors() + 1;
    g_mutex_init(&intake->lock);
    g_cond_init(&intake->changed);
    return intake;
}

void nt_intake_free(NtIntake *intake)
{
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

static gboolean commit(NtIntake *intake, NtBatch *batch, GError **error)
{
    gboolean ok = nt_writer_commit(intake->sink->writer, batch, error);
    wake_next(intake, 0);
    return ok;
}

gboolean nt_intake_records(NtIntake *intake, const NtUnpacker *records, const char *source_name,
                           NtStaged *staged, GError **error)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    NtSource source = {.name = source_name};
    take_turn(intake);
    gboolean ok = nt_stage_records(intake->sink->tables, records, &source, batch, staged, error);
    wake_next(intake, 1);
    return ok && commit(intake, batch, error);
}

static gboolean may_report(NtSlice device, gpointer agent)
{
    return nt_agent_may_report(agent, device);
}

static gboolean stage_block(NtIntake *intake, const NtEnvelope *block, json_t *agent,
                            NtBatch *batch, NtStaged *staged, GError **error)
{
    take_turn(intake);
    NtUnpacker records;
    g_autoptr(GBytes) packed = nt_payload_open(block->content, &records, error);
    NtSource source = {block->agent, may_report, agent};
    gboolean ok =
        packed && nt_stage_records(intake->sink->tables, &records, &source, batch, staged, error);
    wake_next(intake, 1);
    return ok;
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

static gboolean stage_event(NtIntake *intake, NtSlice event, NtBatch *batch, guint *set_aside,
                            GError **error)
{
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
        stage_block(intake, &block, agent, batch, &staged, &fault);
    if (fault && (fault->code == NT_ERROR_UNAVAILABLE || fault->code == NT_ERROR_CORRUPT)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return FALSE;
    }

    g_autoptr(json_t) facts = json_pack("{sb ss}", "signed", agent != NULL, "agent", block.agent);
    gboolean finished = explain(fault, &staged, facts), kept = TRUE;
    const char *reason = nt_json_text(facts, "reason");
    if (reason && !nt_set_aside_put(intake->sink->set_aside, event, facts, &kept, error))
        return FALSE;
    *set_aside += reason != NULL;
    if (agent)
        nt_receipts_stage(batch, &block, finished && kept ? NULL : reason);
    return TRUE;
}

gboolean nt_intake_events(NtIntake *intake, const NtSlice *events, gsize count, guint *set_aside,
                          GError **error)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    guint not_stored = 0;
    for (gsize i = 0; i < count; i++) {
        if (!stage_event(intake, events[i], batch, &not_stored, error))
            return FALSE;
        if (nt_batch_bytes(batch) >= BATCH_BYTES_FULL && !commit(intake, batch, error))
            return FALSE;
    }
    if (set_aside)
        *set_aside = not_stored;
    return nt_batch_bytes(batch) == 0 || commit(intake, batch, error);
}
