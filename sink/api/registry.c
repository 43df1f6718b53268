/* The dated registry of devices and branches. */
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "sink/access/aliases.h"
#include "sink/access/members.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"

/* A required name in normal form. */
static const char *read_name(NtCall *call, const char *parameter, GError **error)
{
    NtSlice normal;
    return nt_call_field(call, parameter, NT_TEXT_DEVICE, &normal, error)
               ? nt_call_required(call, parameter, error)
               : NULL;
}

static gboolean answer_set(NtCall *call, GError **error)
{
    const char *name = read_name(call, "device", error);
    gint64 from_ms = -1;
    if (!name || !nt_call_time(call, "from", FALSE, &from_ms, error) || !nt_call_atlas(call, error))
        return FALSE;
    const json_t *holder = nt_atlas_device(call->atlas, nt_slice_of_text(name), nt_now_ms());
    if (holder && !json_object_get(nt_atlas_devices(call->atlas), name))
        return nt_fail(error, NT_ERROR_CONFLICT, "%s is an alias; name its device, %s", name,
                       nt_json_text(holder, "name"));
    g_autoptr(json_t) wanted = json_pack("{ss}", "name", name);
    for (const char *const *key = nt_device_attributes; *key; key++) {
        if (nt_call_text(call, *key) && !read_name(call, *key, error))
            return FALSE;
        json_object_set(wanted, *key, json_object_get(call->parameters, *key));
    }
    if (json_object_size(wanted) == 1)
        return nt_fail(error, NT_ERROR_INVALID, "give a kind, a label, a branch or a status");
    if (from_ms >= 0)
        json_object_set_new(wanted, "from", json_integer(from_ms));
    return nt_directory_edit(call->sink->directory, NT_KIND_DEVICE, name, nt_enrol_device, wanted,
                             error) &&
           nt_atlas_cache_outdate(call->sink->atlas, error) &&
           nt_call_say(call, "Changed %s.", name);
}

static gboolean answer_alias(NtCall *call, GError **error)
{
    NtAlias alias = {.device = read_name(call, "device", error), .to_ms = NT_TIME_MAX + 1};
    if (!alias.device || !(alias.id = read_name(call, "id", error)) ||
        !nt_call_period(call, &alias.from_ms, &alias.to_ms, error) ||
        !nt_call_flag(call, "remove", &alias.is_removal, error))
        return FALSE;
    if (alias.to_ms > NT_TIME_MAX)
        alias.to_ms = 0;
    if (alias.is_removal && (alias.from_ms || alias.to_ms))
        return nt_fail(error, NT_ERROR_INVALID, "an alias is removed whole, with no period");
    g_autoptr(NtAtlas) atlas = nt_atlas_load(call->sink->tables->store, error);
    return atlas && nt_alias_set(call->sink, atlas, &alias, error) &&
           nt_call_say(call, "%s is %s alias of %s.", alias.id,
                       alias.is_removal ? "no longer an" : "an", alias.device);
}

static void put_change(NtCall *call, const json_t *device, const json_t *change)
{
    gboolean is_alias = json_object_get(change, "id") != NULL;
    gint64 from_ms = nt_json_int(change, "from");
    nt_call_put_time(call, from_ms);
    for (const char *const *key = nt_device_attributes; *key; key++)
        nt_rows_string(&call->rows, is_alias ? NULL : nt_device_attribute(device, *key, from_ms));
    nt_rows_string(&call->rows, nt_json_text(change, "id"));
    nt_call_put_time(call, nt_json_int(change, "to") - 1);
}

static gboolean answer_history(NtCall *call, GError **error)
{
    static const char *const columns[] = {"from",   "kind",  "label", "branch",
                                          "status", "alias", "to",    NULL};
    static const char *const lists[] = {"changes", "aliases"};
    const char *name = read_name(call, "device", error);
    if (!name || !nt_call_atlas(call, error) || !nt_call_start_rows(call, columns, error))
        return FALSE;
    const json_t *device = nt_atlas_device(call->atlas, nt_slice_of_text(name), nt_now_ms());
    if (device)
        put_change(call, device, device);
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++) {
        const json_t *list = json_object_get(device, lists[i]);
        for (gsize j = 0; j < json_array_size(list); j++)
            put_change(call, device, json_array_get(list, j));
    }
    return TRUE;
}

static json_t *branch_row(json_t *by_name, const char *name)
{
    if (!json_object_get(by_name, name))
        json_object_set_new(by_name, name, json_pack("{ss si}", "branch", name, "devices", 0));
    return json_object_get(by_name, name);
}

static gboolean answer_branches(NtCall *call, GError **error)
{
    static const char *const columns[] = {"branch", "devices", "latitude", "longitude", NULL};
    if (!nt_call_atlas(call, error))
        return FALSE;
    g_autoptr(json_t) by_name = json_object(), rows = json_array();
    const char *name;
    json_t *entry;
    json_object_foreach (nt_atlas_branches(call->atlas), name, entry)
        json_object_update(branch_row(by_name, name), entry);
    gint64 now_ms = nt_now_ms();
    json_object_foreach (nt_atlas_devices(call->atlas), name, entry) {
        const char *branch = nt_device_attribute(entry, "branch", now_ms);
        json_t *count = branch ? json_object_get(branch_row(by_name, branch), "devices") : NULL;
        json_integer_set(count, json_integer_value(count) + 1);
    }
    json_object_foreach (by_name, name, entry)
        json_array_append(rows, entry);
    return nt_call_answer_entries(call, columns, rows, error);
}

const NtRoute nt_registry_routes[] = {
    {"POST", "/v1/devices/set", NT_ROLE_ADMINISTRATOR, answer_set,
     "device kind label branch status from", 0},
    {"POST", "/v1/devices/alias", NT_ROLE_ADMINISTRATOR, answer_alias, "device id from to remove",
     0},
    {"GET", "/v1/devices/history", NT_ROLE_TELLER, answer_history, "device format", 0},
    {"GET", "/v1/branches", NT_ROLE_TELLER, answer_branches, "format", 0},
    {0},
};
