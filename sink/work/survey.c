#include "sink/work/survey.h"

#include "lib/base/program.h"
#include "sink/shared/meters.h"
#include "sink/watch/alerts.h"

enum {
    PROOF_MS = 1000,
    MINUTE_MS = 60 * 1000,
    UNSENT_COUNTED_MAX = 10000,
    /* However often it is woken, a survey rests this many times as long as it took, up to a cap. */
    REST_FACTOR = 20,
    REST_MS_MAX = MINUTE_MS,
};

gboolean nt_sink_check_writable(NtSink *sink, GError **error)
{
    static GMutex lock;
    static gint64 proven_until_ms;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (nt_monotonic_ms() < proven_until_ms)
        return TRUE;
    g_autoptr(NtBatch) batch = nt_batch_new();
    NtRegistryRow row = nt_registry_row(NT_KIND_HEALTH, NULL);
    nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0), nt_slice("{}", 2));
    gboolean written = nt_store_put(sink->tables->store, batch, error);
    sink->meters->store_is_up = written;
    proven_until_ms = written ? nt_monotonic_ms() + PROOF_MS : 0;
    return written;
}

static const struct {
    const char *label;
    gint64 minutes;
} silences[] = {{"over=\"15m\"", 15}, {"over=\"2h\"", 120}, {"over=\"1d\"", 1440}};

typedef struct {
    double agents, unheard, silent[G_N_ELEMENTS(silences)];
    double blocks_awaited, blocks_lost, files_refused;
} Fleet;

static void count_missing(Fleet *fleet, json_t *state, gboolean is_revoked)
{
    const char *id;
    json_t *stream, *range;
    gsize i;
    json_object_foreach (json_object_get(state, "streams"), id, stream) {
        json_array_foreach (json_object_get(stream, "missing"), i, range) {
            double blocks = (double)(nt_json_int(range, "last") - nt_json_int(range, "first")) + 1;
            if (nt_json_true(range, "lost"))
                fleet->blocks_lost += blocks;
            else if (!is_revoked)
                fleet->blocks_awaited += blocks;
        }
    }
}

static void count_agent(Fleet *fleet, const json_t *agent, json_t *state)
{
    gboolean is_revoked = nt_json_true(agent, "revoked");
    count_missing(fleet, state, is_revoked);
    if (is_revoked)
        return;
    fleet->agents++;
    fleet->unheard += !state;
    fleet->files_refused += (double)nt_json_int(state, "files_refused");
    for (guint i = 0; state && i < G_N_ELEMENTS(silences); i++)
        fleet->silent[i] +=
            nt_now_ms() - nt_json_int(state, "last_report") > silences[i].minutes * MINUTE_MS;
}

static gboolean survey_agents(NtMetricsText *text, NtStore *store, GError **error)
{
    g_autoptr(json_t) agents = nt_registry_by_name(store, NT_KIND_AGENT, error);
    g_autoptr(json_t) states =
        agents ? nt_registry_by_name(store, NT_KIND_AGENT_STATE, error) : NULL;
    if (!states)
        return FALSE;
    Fleet fleet = {0};
    const char *name;
    json_t *agent;
    json_object_foreach (agents, name, agent)
        count_agent(&fleet, agent, json_object_get(states, name));

    nt_metrics_single(text, "agents", fleet.agents, "Agents that are enrolled and not revoked.");
    nt_metrics_single(text, "agents_unheard", fleet.unheard, "Agents with no heartbeat yet.");
    nt_metrics_begin(text, "agents_silent", "Agents whose last heartbeat is older than this.");
    for (guint i = 0; i < G_N_ELEMENTS(silences); i++)
        nt_metrics_sample(text, silences[i].label, fleet.silent[i]);
    nt_metrics_single(text, "blocks_awaited", fleet.blocks_awaited,
                      "Blocks that the store lacks and their agents still hold.");
    nt_metrics_single(text, "blocks_lost", fleet.blocks_lost,
                      "Blocks that the store lacks and their agents no longer offer.");
    nt_metrics_single(text, "files_refused", fleet.files_refused,
                      "Files that agents could not read whole.");
    return TRUE;
}

static gboolean survey_set_aside(NtMetricsText *text, NtStore *store, GError **error)
{
    g_autoptr(json_t) events = nt_registry_list(store, NT_KIND_SET_ASIDE, error);
    gsize from_agents = 0;
    for (gsize i = 0; i < json_array_size(events); i++)
        from_agents += nt_json_true(json_array_get(events, i), "signed");
    nt_metrics_begin(text, "set_aside_events", "Events that wait to be replayed or discarded.");
    nt_metrics_sample(text, "signed=\"true\"", (double)from_agents);
    nt_metrics_sample(text, "signed=\"false\"", (double)(json_array_size(events) - from_agents));
    return events != NULL;
}

static gboolean survey_webhook(NtMetricsText *text, NtSink *sink, GError **error)
{
    if (!sink->config->webhook_url)
        return TRUE;
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(NtAlertKey));
    if (!nt_alerts_unsent(sink->tables->store, &(NtAlertKey){0}, UNSENT_COUNTED_MAX, keys, error))
        return FALSE;
    nt_metrics_single(text, "webhook_backlog", keys->len,
                      "Alerts that the webhook has not taken, counted up to 10,000.");
    return TRUE;
}

static gboolean survey(NtWorker *worker G_GNUC_UNUSED, NtSink *sink, GError **error)
{
    static gint64 rested_at_ms;
    if (!nt_sink_check_writable(sink, error))
        return FALSE;
    gint64 began_ms = nt_monotonic_ms();
    if (began_ms < rested_at_ms)
        return TRUE;
    g_autoptr(GString) families = g_string_new(NULL);
    NtMetricsText text = nt_sink_metrics_text(families);
    NtStore *store = sink->tables->store;
    if (!survey_agents(&text, store, error) || !survey_set_aside(&text, store, error) ||
        !survey_webhook(&text, sink, error))
        return FALSE;
    nt_metrics_single(&text, "survey_timestamp_seconds", (double)nt_now_ms() / 1000,
                      "When the figures on agents, set-aside events and the webhook were read.");
    nt_meters_set_survey(sink->meters, g_steal_pointer(&families));
    gint64 ended_ms = nt_monotonic_ms();
    rested_at_ms = ended_ms + MIN((ended_ms - began_ms) * REST_FACTOR, REST_MS_MAX);
    return TRUE;
}

const NtWork nt_survey_work = {"survey", survey, 5 * MINUTE_MS};
