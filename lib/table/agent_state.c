#include "lib/table/agent_state.h"

#include "lib/table/receipts.h"

enum {
    ECHO_AGE_MAX_MS = 10 * 60 * 1000,
    /* Further ranges or periods are merged into the last, which only claims less. */
    RANGES_MAX = 32,
};

typedef struct {
    NtStore *store;
    const char *agent;
    const NtStreamId *stream;
    const NtHeartbeat *heartbeat;
    gint64 now_ms;
    gint64
        complete_before_ms; /* no capture of the blocks that are new in this heartbeat is older */
} Update;

static void set_int(json_t *object, const char *key, gint64 value)
{
    json_object_set_new(object, key, json_integer(value));
}

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

static gint64 earliest_through(json_t *devices)
{
    gint64 earliest = G_MAXINT64;
    const char *name;
    json_t *device;
    json_object_foreach (devices, name, device)
        earliest = MIN(earliest, nt_json_int(device, "through"));
    return json_object_size(devices) ? earliest : 0;
}

static void append_or_merge(json_t *ranges, json_t *range)
{
    if (json_array_size(ranges) < RANGES_MAX) {
        json_array_append(ranges, range);
        return;
    }
    json_t *last = json_array_get(ranges, RANGES_MAX - 1);
    gint64 from = MIN(nt_json_int(last, "from"), nt_json_int(range, "from"));
    json_object_set(range, "first", json_object_get(last, "first"));
    json_object_update(last, range);
    set_int(last, "from", from);
}

/* Looks again at the stream's missing ranges, and for the first time at its numbers up to
 * `highest`. */
static gboolean check_stream(const Update *update, const NtStreamId *id, json_t *stream,
                             guint64 highest, guint64 confirmed, GError **error)
{
    g_autoptr(json_t) unsure = json_incref(member(stream, "missing", json_array));
    gint64 checked = nt_json_int(stream, "highest");
    if (highest > (guint64)checked) {
        json_array_append_new(unsure, json_pack("{sI sI sI sI}", "first", (json_int_t)checked + 1,
                                                "last", (json_int_t)highest, "from",
                                                (json_int_t)update->complete_before_ms, "to",
                                                (json_int_t)update->now_ms));
        set_int(stream, "highest", (gint64)highest);
    }
    json_t *missing = json_array();
    json_object_set_new(stream, "missing", missing);
    for (gsize i = 0; i < json_array_size(unsure); i++) {
        json_t *range = json_array_get(unsure, i);
        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(NtNumberRange));
        NtNumberRange numbers = {nt_json_int(range, "first"), nt_json_int(range, "last")};
        if (!nt_receipts_find_missing(update->store, update->agent, id, numbers, found, error))
            return FALSE;
        for (guint j = 0; j < found->len; j++) {
            numbers = g_array_index(found, NtNumberRange, j);
            g_autoptr(json_t) part = json_copy(range);
            set_int(part, "first", (gint64)numbers.first);
            set_int(part, "last", (gint64)numbers.last);
            json_object_set_new(part, "lost", json_boolean(numbers.first <= confirmed));
            append_or_merge(missing, part);
        }
    }
    return TRUE;
}

/* A spool may have sent blocks and vanished before its first heartbeat. */
static gboolean discover_streams(const Update *update, json_t *streams, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(NtStreamId));
    if (!nt_receipts_list_streams(update->store, update->agent, ids, error))
        return FALSE;
    for (guint i = 0; i < ids->len; i++) {
        const NtStreamId *id = &g_array_index(ids, NtStreamId, i);
        g_autofree char *key = nt_hex(id, sizeof *id);
        guint64 highest;
        if (!json_object_get(streams, key) &&
            (!nt_receipts_highest(update->store, update->agent, id, &highest, error) ||
             !check_stream(update, id, member(streams, key, json_object), highest, highest, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_streams(const Update *update, json_t *streams, GError **error)
{
    const char *key;
    json_t *stream;
    json_object_foreach (streams, key, stream) {
        NtStreamId id;
        if (!nt_unhex(key, &id, sizeof id))
            continue;
        gboolean is_current = memcmp(&id, update->stream, sizeof id) == 0;
        const NtHeartbeat *beat = update->heartbeat;
        if (!check_stream(update, &id, stream, is_current ? beat->highest : 0,
                          is_current ? beat->covered_number : G_MAXUINT64, error))
            return FALSE;
    }
    return TRUE;
}

static void advance_devices(const Update *update, json_t *devices)
{
    const NtHeartbeat *beat = update->heartbeat;
    gint64 ahead_ms = MAX(beat->clock_ms - update->now_ms, 0);
    for (guint i = 0; i < beat->devices->len; i++) {
        const NtDeviceProgress *progress = &g_array_index(beat->devices, NtDeviceProgress, i);
        gint64 through = MIN(progress->complete_through_ms - ahead_ms, update->now_ms);
        if (through <= 0)
            continue;
        json_t *device = member(devices, progress->device, json_object);
        if (json_object_size(device) == 0)
            set_int(device, "since", through);
        set_int(device, "through", MAX(through, nt_json_int(device, "through")));
    }
}

static gboolean is_fresh(const Update *update, const json_t *stream)
{
    gint64 echo_ms = update->heartbeat->echo_ms, last_echo_ms = nt_json_int(stream, "echo");
    gboolean clock_went_back = last_echo_ms > update->now_ms + ECHO_AGE_MAX_MS;
    return ABS(update->now_ms - echo_ms) <= ECHO_AGE_MAX_MS &&
           (echo_ms > last_echo_ms || clock_went_back);
}

/* A file that has left the inbox may have been mended or thrown away, so its period stays. */
static void track_refusals(const Update *update, json_t *state)
{
    json_t *periods = json_object_get(state, "refused");
    if (nt_json_int(state, "files_refused") && json_array_size(periods)) {
        set_int(json_array_get(periods, json_array_size(periods) - 1), "to", update->now_ms);
    } else if (update->heartbeat->files_refused) {
        g_autoptr(json_t) period =
            json_pack("{sI sI}", "from", (json_int_t)update->complete_before_ms, "to",
                      (json_int_t)update->now_ms);
        append_or_merge(member(state, "refused", json_array), period);
    }
}

static gboolean apply_heartbeat(json_t *state, gpointer user_data, GError **error)
{
    Update *update = user_data;
    const NtHeartbeat *beat = update->heartbeat;
    g_autofree char *key = nt_hex(update->stream, sizeof *update->stream);
    const json_t *known = json_object_get(json_object_get(state, "streams"), key);
    if (!is_fresh(update, known))
        return TRUE;

    json_t *streams = member(state, "streams", json_object);
    json_t *devices = member(state, "devices", json_object);
    update->complete_before_ms = earliest_through(devices);
    gboolean is_new = nt_json_int(known, "echo") == 0;
    if (is_new && nt_json_int(state, "last_report")) {
        g_autoptr(json_t) period =
            json_pack("{sI sI}", "from", (json_int_t)nt_json_int(state, "last_report"), "to",
                      (json_int_t)update->now_ms);
        append_or_merge(member(state, "replaced", json_array), period);
    }
    set_int(member(streams, key, json_object), "echo", beat->echo_ms);
    if ((is_new && !discover_streams(update, streams, error)) ||
        !check_streams(update, streams, error))
        return FALSE;
    advance_devices(update, devices);
    track_refusals(update, state);

    json_object_set_new(state, "name", json_string(update->agent));
    if (!nt_json_int(state, "first_report"))
        set_int(state, "first_report", update->now_ms);
    set_int(state, "last_report", update->now_ms);
    set_int(state, "skew", beat->clock_ms - update->now_ms);
    set_int(state, "backlog_blocks", (gint64)beat->backlog_blocks);
    set_int(state, "backlog_records", (gint64)beat->backlog_records);
    set_int(state, "files_refused", (gint64)beat->files_refused);
    return TRUE;
}

gboolean nt_agent_state_update(NtStore *store, const char *agent, const NtStreamId *stream,
                               const NtHeartbeat *heartbeat, gint64 now_ms, GError **error)
{
    Update update = {store, agent, stream, heartbeat, now_ms, 0};
    return nt_registry_edit(store, NT_KIND_AGENT_STATE, agent, apply_heartbeat, &update, error);
}
