#include "lib/query/fleet.h"

#include "lib/table/registry.h"

const char *const nt_gap_reason_names[] = {"no agent vouches for it", "blocks lost",
                                           "spool replaced",          "not reported yet",
                                           "before its first report", NULL};

typedef struct {
    NtFleet *fleet;
    GHashTable *by_name;
} Loading;

static void device_free(gpointer data)
{
    NtFleetDevice *device = data;
    g_array_unref(device->gaps);
    g_free(device->name);
    g_free(device);
}

static NtFleetDevice *device_named(Loading *loading, const char *name)
{
    NtFleetDevice *device = g_hash_table_lookup(loading->by_name, name ? name : "");
    if (!device) {
        device = g_new0(NtFleetDevice, 1);
        device->name = g_strdup(name ? name : "");
        device->gaps = g_array_new(FALSE, FALSE, sizeof(NtGap));
        g_hash_table_insert(loading->by_name, device->name, device);
        g_ptr_array_add(loading->fleet->devices, device);
    }
    return device;
}

static void add_gap(NtFleetDevice *device, NtGapReason reason, gint64 from_ms, gint64 to_ms)
{
    for (guint i = 0; i < device->gaps->len; i++) {
        NtGap *gap = &g_array_index(device->gaps, NtGap, i);
        if (gap->reason == reason && from_ms <= gap->to_ms && to_ms >= gap->from_ms) {
            *gap = (NtGap){reason, MIN(from_ms, gap->from_ms), MAX(to_ms, gap->to_ms)};
            return;
        }
    }
    g_array_append_vals(device->gaps, &(NtGap){reason, from_ms, to_ms}, 1);
}

static void add_losses(NtFleetDevice *device, json_t *state)
{
    const char *id;
    json_t *stream, *range;
    gsize i;
    json_object_foreach (json_object_get(state, "streams"), id, stream) {
        json_array_foreach (json_object_get(stream, "missing"), i, range) {
            if (!nt_json_true(range, "lost"))
                continue;
            device->blocks_lost += nt_json_int(range, "last") - nt_json_int(range, "first") + 1;
            add_gap(device, NT_GAP_BLOCKS_LOST, nt_json_int(range, "from"),
                    nt_json_int(range, "to"));
        }
    }
    json_array_foreach (json_object_get(state, "replaced"), i, range)
        add_gap(device, NT_GAP_SPOOL_REPLACED, nt_json_int(range, "from"),
                nt_json_int(range, "to"));
}

static void link_agent(Loading *loading, const char *name, const json_t *agent, json_t *state)
{
    NtFleetDevice *device = device_named(loading, name);
    if (!device->agent ||
        nt_json_int(state, "last_report") > nt_json_int(device->agent_state, "last_report")) {
        device->agent = nt_json_text(agent, "name");
        device->agent_state = state;
    }
    add_losses(device, state);

    const json_t *progress = json_object_get(json_object_get(state, "devices"), name);
    gint64 since_ms = nt_json_int(progress, "since");
    if (since_ms && (!device->since_ms || since_ms < device->since_ms))
        device->since_ms = since_ms;
    device->through_ms = MAX(device->through_ms, nt_json_int(progress, "through"));
}

static void add_agent(Loading *loading, const json_t *agent, json_t *state)
{
    g_autoptr(json_t) names = json_object();
    json_object_update(names, json_object_get(state, "devices"));
    if (!nt_json_true(agent, "revoked")) {
        json_object_update(names, json_object_get(agent, "devices"));
        if (json_object_size(names) == 0)
            json_object_set_new(names, nt_json_text(agent, "name"), json_true());
    }
    const char *name;
    json_t *unused;
    json_object_foreach (names, name, unused)
        link_agent(loading, name, agent, state);
}

static int compare_gaps(gconstpointer a, gconstpointer b)
{
    return (int)((const NtGap *)a)->reason - (int)((const NtGap *)b)->reason;
}

static void close_gaps(gpointer data, gpointer user_data G_GNUC_UNUSED)
{
    NtFleetDevice *device = data;
    device->complete_through_ms = device->through_ms;
    for (guint i = 0; i < device->gaps->len; i++) {
        const NtGap *gap = &g_array_index(device->gaps, NtGap, i);
        if (gap->reason == NT_GAP_BLOCKS_LOST)
            device->complete_through_ms = MIN(device->complete_through_ms, gap->from_ms);
    }
    if (device->through_ms) {
        add_gap(device, NT_GAP_NOT_YET, device->through_ms, 0);
        add_gap(device, NT_GAP_BEFORE_FIRST, 0, device->since_ms);
    } else {
        add_gap(device, NT_GAP_UNKNOWN, 0, 0);
    }
    g_array_sort(device->gaps, compare_gaps);
}

static int compare_devices(gconstpointer a, gconstpointer b)
{
    return strcmp((*(NtFleetDevice *const *)a)->name, (*(NtFleetDevice *const *)b)->name);
}

/* The entries of a kind as an object by name, which the fleet owns. */
static json_t *load_entries(NtFleet *fleet, NtStore *store, NtKind kind, GError **error)
{
    json_t *by_name = nt_registry_by_name(store, kind, error);
    json_array_append_new(fleet->entries, by_name);
    return by_name;
}

NtFleet *nt_fleet_load(NtTables *tables, GError **error)
{
    g_autoptr(NtFleet) fleet = g_atomic_rc_box_new(NtFleet);
    *fleet = (NtFleet){g_ptr_array_new_with_free_func(device_free), json_array()};
    json_t *states, *agents, *devices, *entry;
    if (!(states = load_entries(fleet, tables->store, NT_KIND_AGENT_STATE, error)) ||
        !(agents = load_entries(fleet, tables->store, NT_KIND_AGENT, error)) ||
        !(devices = load_entries(fleet, tables->store, NT_KIND_DEVICE, error)) ||
        !nt_names_refresh(tables->names, error))
        return NULL;

    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Loading loading = {fleet, by_name};
    const char *name;
    json_object_foreach (devices, name, entry)
        device_named(&loading, name)->entry = entry;
    json_object_foreach (agents, name, entry)
        add_agent(&loading, entry, json_object_get(states, name));
    g_autoptr(GArray) seen = nt_names_list(tables->names, NT_NAME_DEVICE);
    for (guint i = 0; i < seen->len; i++) {
        g_autofree char *seen_name = nt_slice_dup(g_array_index(seen, NtSlice, i));
        device_named(&loading, seen_name);
    }
    g_ptr_array_foreach(fleet->devices, close_gaps, NULL);
    g_ptr_array_sort(fleet->devices, compare_devices);
    return g_steal_pointer(&fleet);
}

NtFleet *nt_fleet_ref(NtFleet *fleet)
{
    return g_atomic_rc_box_acquire(fleet);
}

static void fleet_clear(gpointer data)
{
    NtFleet *fleet = data;
    g_ptr_array_unref(fleet->devices);
    json_decref(fleet->entries);
}

void nt_fleet_unref(NtFleet *fleet)
{
    g_atomic_rc_box_release_full(fleet, fleet_clear);
}
