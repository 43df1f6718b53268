#include "sink/watch/reporters.h"

#include "lib/base/program.h"
#include "lib/block/envelope.h"
#include "sink/watch/alerts.h"
#include "sink/watch/watch.h"

enum {
    KNOWN_MAX = 200 * 1000,
    AGENTS_NAMED_BYTES_MAX = 2000,
};

struct NtReporters {
    GMutex lock;
    GHashTable *known;
};

NtReporters *nt_reporters_new(void)
{
    NtReporters *reporters = g_new0(NtReporters, 1);
    g_mutex_init(&reporters->lock);
    reporters->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return reporters;
}

void nt_reporters_free(NtReporters *reporters)
{
    g_hash_table_unref(reporters->known);
    g_mutex_clear(&reporters->lock);
    g_free(reporters);
}

void nt_reporters_stage(NtReporters *reporters, const char *agent, NtSlice device, NtBatch *batch,
                        GHashTable *fresh)
{
    char pair[NT_AGENT_NAME_MAX + NT_TEXT_BYTES_MAX + 2];
    gsize device_at = g_strlcpy(pair, agent, NT_AGENT_NAME_MAX + 1) + 1;
    pair[device_at - 1] = ' ';
    memcpy(pair + device_at, device.data, device.len);
    pair[device_at + device.len] = '\0';
    g_mutex_lock(&reporters->lock);
    gboolean known = g_hash_table_contains(reporters->known, pair);
    g_mutex_unlock(&reporters->lock);
    if (!known && g_hash_table_add(fresh, g_strdup(pair)))
        nt_batch_add(batch, NT_FAMILY_REGISTRY,
                     nt_registry_row(NT_KIND_REPORTER, pair + device_at).bytes,
                     nt_slice_of_text(agent), device);
}

void nt_reporters_remember(NtReporters *reporters, GHashTable *fresh)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&reporters->lock);
    if (g_hash_table_size(reporters->known) > KNOWN_MAX)
        g_hash_table_remove_all(reporters->known);
    GHashTableIter pairs;
    gpointer pair;
    for (g_hash_table_iter_init(&pairs, fresh); g_hash_table_iter_next(&pairs, &pair, NULL);)
        g_hash_table_add(reporters->known, g_strdup(pair));
    g_hash_table_remove_all(fresh);
}

typedef struct {
    GString *device, *agents; /* of the row being read */
    json_t *shared;           /* device to agents */
} Survey;

static gboolean note_reporter(const NtCell *cell, gpointer user_data)
{
    Survey *survey = user_data;
    if (!nt_slice_equal(cell->value, nt_slice_of_buffer(survey->device))) {
        nt_put_slice(g_string_truncate(survey->device, 0), cell->value);
        nt_put_slice(g_string_truncate(survey->agents, 0), cell->qualifier);
    } else if (survey->agents->len < AGENTS_NAMED_BYTES_MAX) {
        g_string_append_printf(survey->agents, ",%.*s", NT_SLICE_ARGS(cell->qualifier));
        json_object_set_new(survey->shared, survey->device->str,
                            nt_json_string(survey->agents->str));
    }
    return TRUE;
}

/* The time is part of the alert's key, so all sinks must take the same one. */
static gboolean date_once(json_t *entry, gpointer time_ms, GError **error G_GNUC_UNUSED)
{
    if (!json_object_get(entry, "time"))
        json_object_set_new(entry, "time", json_integer(nt_now_ms()));
    *(gint64 *)time_ms = nt_json_int(entry, "time");
    return TRUE;
}

static gboolean find_shared_devices(NtWorker *worker, NtSink *sink, GError **error)
{
    NtStore *store = sink->tables->store;
    g_autoptr(GString) device = g_string_new(NULL), agents = g_string_new(NULL);
    g_autoptr(json_t) shared = json_object(), raising = json_object();
    NtRegistryRow start = nt_registry_row(NT_KIND_REPORTER, NULL);
    if (!nt_registry_scan(store, &start, 1, note_reporter, &(Survey){device, agents, shared},
                          error))
        return FALSE;

    const char *id;
    json_t *names;
    json_object_foreach (shared, id, names) {
        g_autofree char *name = g_strjoin(" ", json_string_value(names), id, NULL);
        gint64 time_ms;
        if (nt_worker_stopping(worker))
            break;
        if (!nt_registry_edit(store, NT_KIND_SHARED_DEVICE, name, date_once, &time_ms, error))
            return FALSE;
        nt_alerts_add_shared_device(raising, id, json_string_value(names), time_ms);
    }
    g_autoptr(NtBatch) batch = nt_batch_new();
    return nt_alerts_stage(store, raising, batch, error) &&
           (nt_batch_bytes(batch) == 0 || nt_writer_commit(sink->writer, batch, error));
}

const NtWork nt_reporters_work = {"shared devices", find_shared_devices, 60 * 1000};
