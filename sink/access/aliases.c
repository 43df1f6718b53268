#include "sink/access/aliases.h"

#include "lib/base/error.h"

static gboolean overlaps(const json_t *use, const NtAlias *alias)
{
    gint64 to_ms = nt_json_int(use, "to");
    return (!to_ms || to_ms > alias->from_ms) &&
           (!alias->to_ms || alias->to_ms > nt_json_int(use, "from"));
}

/* Edits the list `list` of an entry, in which `key` tells whose each period is. */
static void replace_periods(json_t *entry, const char *list, const char *key, const char *value,
                            const NtAlias *alias)
{
    const json_t *held = json_object_get(entry, list);
    json_t *kept = json_array();
    for (gsize i = 0; i < json_array_size(held); i++) {
        json_t *use = json_array_get(held, i);
        if (!g_str_equal(nt_json_text(use, key), value) || !overlaps(use, alias))
            json_array_append(kept, use);
    }
    if (!alias->is_removal)
        json_array_append_new(kept, json_pack("{ss sI sI}", key, value, "from",
                                              (json_int_t)alias->from_ms, "to",
                                              (json_int_t)alias->to_ms));
    json_object_set_new(entry, list, kept);
}

static gboolean claim_id(json_t *entry, gpointer user_data, GError **error)
{
    const NtAlias *alias = user_data;
    const json_t *uses = json_object_get(entry, "uses");
    for (gsize i = 0; i < json_array_size(uses) && !alias->is_removal; i++) {
        const char *holder = nt_json_text(json_array_get(uses, i), "device");
        if (!g_str_equal(holder, alias->device) && overlaps(json_array_get(uses, i), alias))
            return nt_fail(error, NT_ERROR_CONFLICT, "%s belongs to %s in that period", alias->id,
                           holder);
    }
    json_object_set_new(entry, "name", json_string(alias->id));
    replace_periods(entry, "uses", "device", alias->device, alias);
    return TRUE;
}

static gboolean list_with_device(json_t *entry, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    const NtAlias *alias = user_data;
    json_object_set_new(entry, "name", json_string(alias->device));
    replace_periods(entry, "aliases", "id", alias->id, alias);
    return TRUE;
}

static gboolean update_agent(json_t *agent, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    const NtAlias *alias = user_data;
    if (!json_object_get(agent, "devices"))
        json_object_set_new(agent, "devices", json_object());
    json_t *devices = json_object_get(agent, "devices");
    if (alias->is_removal)
        json_object_del(devices, alias->id);
    else
        json_object_set_new(devices, alias->id, json_true());
    return TRUE;
}

static gboolean update_agents(NtSink *sink, const NtAlias *alias, GError **error)
{
    g_autoptr(json_t) agents = nt_registry_by_name(sink->tables->store, NT_KIND_AGENT, error);
    const char *name;
    json_t *agent;
    json_object_foreach (agents, name, agent) {
        gboolean is_enrolled = g_str_equal(name, alias->device) ||
                               json_object_get(json_object_get(agent, "devices"), alias->device);
        if (is_enrolled && !nt_directory_edit(sink->directory, NT_KIND_AGENT, name, update_agent,
                                              (gpointer)alias, error))
            return FALSE;
    }
    return agents != NULL;
}

static gboolean check_names(const NtAtlas *atlas, const NtAlias *alias, GError **error)
{
    if (g_str_equal(alias->device, alias->id))
        return nt_fail(error, NT_ERROR_INVALID, "a device cannot be its own alias");
    if (nt_atlas_alias_uses(atlas, nt_slice_of_text(alias->device)))
        return nt_fail(error, NT_ERROR_CONFLICT, "%s is itself an alias; name its device",
                       alias->device);
    const json_t *other = json_object_get(nt_atlas_devices(atlas), alias->id);
    const char *status = nt_device_attribute(other, "status", alias->from_ms);
    return !nt_device_is_described(other) || g_strcmp0(status, NT_OUT_OF_SERVICE) == 0 ||
           nt_fail(error, NT_ERROR_CONFLICT,
                   "%s is a registered device that is in service when the period starts",
                   alias->id);
}

static gboolean check_removal(const NtAtlas *atlas, const NtAlias *alias, GError **error)
{
    g_autoptr(GArray) ids = nt_atlas_ids(atlas, nt_slice_of_text(alias->device));
    for (guint i = 1; i < ids->len; i++)
        if (nt_slice_equal(g_array_index(ids, NtSlice, i), nt_slice_of_text(alias->id)))
            return TRUE;
    return nt_fail(error, NT_ERROR_NOT_FOUND, "%s is no alias of %s", alias->id, alias->device);
}

gboolean nt_alias_set(NtSink *sink, const NtAtlas *atlas, const NtAlias *alias, GError **error)
{
    NtStore *store = sink->tables->store;
    return (alias->is_removal ? check_removal : check_names)(atlas, alias, error) &&
           nt_registry_edit(store, NT_KIND_ALIAS, alias->id, claim_id, (gpointer)alias, error) &&
           update_agents(sink, alias, error) &&
           nt_directory_edit(sink->directory, NT_KIND_DEVICE, alias->device, list_with_device,
                             (gpointer)alias, error) &&
           nt_atlas_cache_outdate(sink->atlas, error);
}

void nt_agent_add_aliases(json_t *wanted, const char *name, const NtAtlas *atlas)
{
    g_autoptr(json_t) devices = json_pack("{sb}", name, TRUE), ids = json_object();
    json_object_update(devices, json_object_get(wanted, "devices"));
    const char *device;
    json_t *value;
    json_object_foreach (devices, device, value) {
        json_t *entry = json_object_get(nt_atlas_devices(atlas), device), *alias;
        gsize i;
        json_array_foreach (json_object_get(entry, "aliases"), i, alias)
            json_object_set_new(ids, nt_json_text(alias, "id"), json_true());
    }
    json_object_update(ids, json_object_get(wanted, "devices"));
    if (json_object_size(ids))
        json_object_set(wanted, "devices", ids);
}
