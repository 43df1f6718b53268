#include "lib/query/fleet.h"

#include "lib/query/timeline.h"

const char *const nt_gap_reason_names[] = {
    "no agent vouches for it", "blocks lost", "spool replaced", "file refused", "not reported yet",
    "before its first report", NULL};

typedef struct {
    NtFleet *fleet;
    GHashTable *by_name;
    json_t *only_aliases; /* the set of ids that are no device of their own */
} Loading;

static void device_free(gpointer data)
{
    NtFleetDevice *device = data;
    g_array_unref(device->gaps);
    g_array_unref(device->watched);
    g_array_unref(device->vouched);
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
        device->watched = g_array_new(FALSE, FALSE, sizeof(NtPeriod));
        device->vouched = g_array_new(FALSE, FALSE, sizeof(NtPeriod));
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
    json_array_foreach (json_object_get(state, "refused"), i, range)
        add_gap(device, NT_GAP_FILE_REFUSED, nt_json_int(range, "from"), nt_json_int(range, "to"));
}

typedef struct {
    const char *name;
    json_t *state;
    GHashTable *linked; /* its devices so far, each of which may have several ids */
} Agent;

static void add_period(GArray *periods, gint64 from_ms, gint64 to_ms)
{
    if (from_ms <= to_ms)
        g_array_append_vals(periods, &(NtPeriod){from_ms, to_ms}, 1);
}

/* `use` is the period in which `id` is the device's alias, or NULL if it is its name. */
static void link_agent(NtFleetDevice *device, const Agent *agent, const char *id, const json_t *use)
{
    json_t *state = agent->state;
    if (!device->agent ||
        nt_json_int(state, "last_report") > nt_json_int(device->agent_state, "last_report")) {
        device->agent = agent->name;
        device->agent_state = state;
    }
    if (g_hash_table_add(agent->linked, device))
        add_losses(device, state);
    gint64 first_ms = nt_json_int(state, "first_report");
    if (first_ms && (!device->first_report_ms || first_ms < device->first_report_ms))
        device->first_report_ms = first_ms;

    const json_t *progress = json_object_get(json_object_get(state, "devices"), id);
    if (!progress)
        return;
    gint64 since_ms = MAX(nt_json_int(progress, "since"), nt_json_int(use, "from"));
    gint64 through_ms = nt_json_int(progress, "through");
    if (nt_json_int(use, "to"))
        through_ms = MIN(through_ms, nt_json_int(use, "to"));
    add_period(device->vouched, since_ms, through_ms);
    if (first_ms)
        add_period(device->watched, MAX(since_ms, first_ms), through_ms);
}

static void link_id(Loading *loading, const Agent *agent, const char *id)
{
    const json_t *uses = nt_atlas_alias_uses(loading->fleet->atlas, nt_slice_of_text(id));
    for (gsize i = 0; i < json_array_size(uses); i++) {
        const json_t *use = json_array_get(uses, i);
        const char *name = nt_json_text(json_object_get(use, "device"), "name");
        link_agent(device_named(loading, name), agent, id, use);
    }
    if (!json_object_get(loading->only_aliases, id))
        link_agent(device_named(loading, id), agent, id, NULL);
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
    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    const char *name;
    json_t *unused;
    json_object_foreach (names, name, unused)
        link_id(loading, &(Agent){nt_json_text(agent, "name"), state, linked}, name);
}

static int compare_gaps(gconstpointer a, gconstpointer b)
{
    return (int)((const NtGap *)a)->reason - (int)((const NtGap *)b)->reason;
}

static int compare_periods(gconstpointer a, gconstpointer b)
{
    gint64 left = ((const NtPeriod *)a)->from_ms, right = ((const NtPeriod *)b)->from_ms;
    return (left > right) - (left < right);
}

static void join_periods(GArray *array)
{
    g_array_sort(array, compare_periods);
    NtPeriod *periods = (NtPeriod *)array->data;
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (kept && periods[i].from_ms <= periods[kept - 1].to_ms)
            periods[kept - 1].to_ms = MAX(periods[kept - 1].to_ms, periods[i].to_ms);
        else
            periods[kept++] = periods[i];
    }
    g_array_set_size(array, kept);
}

static void close_gaps(gpointer data, gpointer user_data G_GNUC_UNUSED)
{
    NtFleetDevice *device = data;
    join_periods(device->watched);
    join_periods(device->vouched);
    for (guint i = 0; i < device->vouched->len; i++) {
        const NtPeriod *period = &g_array_index(device->vouched, NtPeriod, i);
        if (i == 0)
            device->since_ms = period->from_ms;
        else
            add_gap(device, NT_GAP_UNKNOWN, device->through_ms, period->from_ms);
        device->through_ms = period->to_ms;
    }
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

/* Whether anything was reported under an id while it was nobody's alias. */
static gboolean find_own_records(NtTables *tables, const NtAtlas *atlas, NtSlice id,
                                 gboolean *found, GError **error)
{
    const json_t *uses = nt_atlas_alias_uses(atlas, id);
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(NtPeriod));
    for (gsize i = 0; i < json_array_size(uses); i++) {
        gint64 to_ms = nt_json_int(json_array_get(uses, i), "to");
        add_period(taken, nt_json_int(json_array_get(uses, i), "from"),
                   to_ms ? to_ms : NT_TIME_MAX);
    }
    add_period(taken, NT_TIME_MAX, NT_TIME_MAX);
    join_periods(taken);
    NtFilter between = nt_filter_any(atlas);
    const NtEntry *entry = NULL;
    for (guint i = 0; i < taken->len && !*found; i++) {
        between.to_ms = g_array_index(taken, NtPeriod, i).from_ms;
        g_autoptr(NtTimeline) timeline = nt_timeline_new(tables, &between, NT_TEXT_DEVICE, id, 1);
        if (between.from_ms < between.to_ms && !nt_timeline_next(timeline, &entry, error))
            return FALSE;
        *found = entry != NULL;
        between.from_ms = g_array_index(taken, NtPeriod, i).to_ms;
    }
    return TRUE;
}

static gboolean list_only_aliases(NtTables *tables, const NtAtlas *atlas, json_t *ids,
                                  GError **error)
{
    const char *name;
    json_t *device, *alias;
    gsize i;
    json_object_foreach (nt_atlas_devices(atlas), name, device) {
        json_array_foreach (json_object_get(device, "aliases"), i, alias) {
            const char *id = nt_json_text(alias, "id");
            gboolean is_own = nt_device_is_described(json_object_get(nt_atlas_devices(atlas), id));
            if (!find_own_records(tables, atlas, nt_slice_of_text(id), &is_own, error))
                return FALSE;
            if (!is_own)
                json_object_set_new(ids, id, json_true());
        }
    }
    return TRUE;
}

/* The notes of a device that awaits approval are set aside, where no query finds them. */
static gboolean add_waiting_devices(Loading *loading, NtStore *store, GError **error)
{
    g_autoptr(json_t) events = nt_registry_list(store, NT_KIND_SET_ASIDE, error);
    for (gsize i = 0; i < json_array_size(events); i++) {
        const json_t *devices = json_object_get(json_array_get(events, i), "devices");
        for (gsize j = 0; j < json_array_size(devices); j++) {
            const char *id = json_string_value(json_array_get(devices, j));
            if (id && !json_object_get(loading->only_aliases, id))
                device_named(loading, id);
        }
    }
    return events != NULL;
}

NtFleet *nt_fleet_load(NtTables *tables, GError **error)
{
    g_autoptr(NtFleet) fleet = g_new(NtFleet, 1);
    *fleet = (NtFleet){g_ptr_array_new_with_free_func(device_free), json_array(), NULL};
    g_autoptr(json_t) only_aliases = json_object();
    json_t *states, *agents, *entry;
    if (!(states = load_entries(fleet, tables->store, NT_KIND_AGENT_STATE, error)) ||
        !(agents = load_entries(fleet, tables->store, NT_KIND_AGENT, error)) ||
        !(fleet->atlas = nt_atlas_load(tables->store, error)) ||
        !nt_names_refresh(tables->names, error) ||
        !list_only_aliases(tables, fleet->atlas, only_aliases, error))
        return NULL;

    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Loading loading = {fleet, by_name, only_aliases};
    const char *name;
    json_object_foreach (nt_atlas_devices(fleet->atlas), name, entry)
        if (!json_object_get(only_aliases, name))
            device_named(&loading, name)->entry = entry;
    json_object_foreach (agents, name, entry)
        add_agent(&loading, entry, json_object_get(states, name));
    g_autoptr(GArray) seen = nt_names_list(tables->names, NT_NAME_DEVICE);
    for (guint i = 0; i < seen->len; i++) {
        g_autofree char *seen_name = nt_slice_dup(g_array_index(seen, NtSlice, i));
        if (!json_object_get(only_aliases, seen_name))
            device_named(&loading, seen_name);
    }
    if (!add_waiting_devices(&loading, tables->store, error))
        return NULL;
    g_ptr_array_foreach(fleet->devices, close_gaps, NULL);
    g_ptr_array_sort(fleet->devices, compare_devices);
    return g_steal_pointer(&fleet);
}

void nt_fleet_free(NtFleet *fleet)
{
    g_ptr_array_unref(fleet->devices);
    json_decref(fleet->entries);
    g_clear_pointer(&fleet->atlas, nt_atlas_unref);
    g_free(fleet);
}

gboolean nt_fleet_device_is_named(const NtFleetDevice *device, const char *name)
{
    const json_t *aliases = json_object_get(device->entry, "aliases");
    for (gsize i = 0; i < json_array_size(aliases); i++)
        if (g_str_equal(nt_json_text(json_array_get(aliases, i), "id"), name))
            return TRUE;
    return g_str_equal(device->name, name);
}
