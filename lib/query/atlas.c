#include "lib/query/atlas.h"

const char *const nt_device_attributes[] = {"kind", "label", "branch", "status", NULL};

struct NtAtlas {
    json_t *devices, *branches;
    json_t *aliases; /* id to [{device, from, to}] */
};

static void index_aliases(NtAtlas *atlas)
{
    const char *name;
    json_t *device, *alias;
    gsize i;
    json_object_foreach (atlas->devices, name, device) {
        json_array_foreach (json_object_get(device, "aliases"), i, alias) {
            const char *id = nt_json_text(alias, "id");
            if (!json_object_get(atlas->aliases, id))
                json_object_set_new(atlas->aliases, id, json_array());
            json_t *use = json_copy(alias);
            json_object_set(use, "device", device);
            json_array_append_new(json_object_get(atlas->aliases, id), use);
        }
    }
}

NtAtlas *nt_atlas_load(NtStore *store, GError **error)
{
    g_autoptr(NtAtlas) atlas = g_atomic_rc_box_new0(NtAtlas);
    if (!(atlas->devices = nt_registry_by_name(store, NT_KIND_DEVICE, error)) ||
        !(atlas->branches = nt_registry_by_name(store, NT_KIND_BRANCH, error)))
        return NULL;
    atlas->aliases = json_object();
    index_aliases(atlas);
    return g_steal_pointer(&atlas);
}

NtAtlas *nt_atlas_ref(NtAtlas *atlas)
{
    return g_atomic_rc_box_acquire(atlas);
}

static void atlas_clear(gpointer data)
{
    NtAtlas *atlas = data;
    json_decref(atlas->devices);
    json_decref(atlas->branches);
    json_decref(atlas->aliases);
}

void nt_atlas_unref(NtAtlas *atlas)
{
    g_atomic_rc_box_release_full(atlas, atlas_clear);
}

json_t *nt_atlas_devices(const NtAtlas *atlas)
{
    return atlas->devices;
}

json_t *nt_atlas_branches(const NtAtlas *atlas)
{
    return atlas->branches;
}

const json_t *nt_atlas_alias_uses(const NtAtlas *atlas, NtSlice id)
{
    return json_object_getn(atlas->aliases, (const char *)id.data, id.len);
}

GArray *nt_atlas_ids(const NtAtlas *atlas, NtSlice name)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(NtSlice));
    g_array_append_val(ids, name);
    const json_t *device = json_object_getn(atlas->devices, (const char *)name.data, name.len);
    const json_t *aliases = json_object_get(device, "aliases");
    for (gsize i = 0; i < json_array_size(aliases); i++) {
        NtSlice id = nt_slice_of_text(nt_json_text(json_array_get(aliases, i), "id"));
        guint at = 0;
        while (at < ids->len && !nt_slice_equal(id, g_array_index(ids, NtSlice, at)))
            at++;
        if (at == ids->len)
            g_array_append_val(ids, id);
    }
    return ids;
}

const json_t *nt_atlas_device(const NtAtlas *atlas, NtSlice id, gint64 time_ms)
{
    if (json_object_size(atlas->devices) == 0)
        return NULL;
    const json_t *uses = nt_atlas_alias_uses(atlas, id);
    for (gsize i = 0; i < json_array_size(uses); i++) {
        const json_t *use = json_array_get(uses, i);
        gint64 to_ms = nt_json_int(use, "to");
        if (time_ms >= nt_json_int(use, "from") && (!to_ms || time_ms < to_ms))
            return json_object_get(use, "device");
    }
    return json_object_getn(atlas->devices, (const char *)id.data, id.len);
}

const char *nt_device_attribute(const json_t *device, const char *name, gint64 time_ms)
{
    const json_t *changes = json_object_get(device, "changes");
    for (gsize i = json_array_size(changes); i-- > 0;) {
        const json_t *change = json_array_get(changes, i);
        if (nt_json_int(change, "from") <= time_ms && nt_json_text(change, name))
            return nt_json_text(change, name);
    }
    return nt_json_text(device, name);
}

void nt_atlas_resolve(const NtAtlas *atlas, NtRecord *record)
{
    gint64 time_ms = nt_record_time(record);
    const json_t *device = nt_atlas_device(atlas, record->text[NT_TEXT_DEVICE], time_ms);
    if (!device)
        return;
    record->text[NT_TEXT_DEVICE] = nt_slice_of_text(nt_json_text(device, "name"));
    if (record->text[NT_TEXT_BRANCH].len == 0)
        record->text[NT_TEXT_BRANCH] =
            nt_slice_of_text(nt_device_attribute(device, "branch", time_ms));
}
