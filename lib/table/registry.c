#include "lib/table/registry.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"

enum {
    EDIT_ATTEMPTS_MAX = 200
};

NtRegistryRow nt_registry_row(NtKind kind, const char *name)
{
    NtRegistryRow row = {{(guint8)kind}};
    if (name) {
        NtDigest digest = nt_digest(nt_slice_of_text(name));
        memcpy(row.bytes + 1, digest.bytes, NT_REGISTRY_NAME_END - 1);
    }
    return row;
}

gboolean nt_registry_scan(NtStore *store, const NtRegistryRow *start, gsize shared,
                          NtCellFunc found, gpointer user_data, GError **error)
{
    NtRegistryRow stop = *start;
    while (stop.bytes[shared - 1] == 0xFF) /* the kind never is */
        shared--;
    stop.bytes[shared - 1]++;
    NtScan scan = {.start = nt_slice(start, sizeof *start), .stop = nt_slice(&stop, shared)};
    return nt_store_scan(store, NT_FAMILY_REGISTRY, &scan, found, user_data, error);
}

static gboolean copy_value(const NtCell *cell, gpointer value)
{
    *(GBytes **)value = g_bytes_new(cell->value.data, cell->value.len);
    return FALSE;
}

gboolean nt_registry_read(NtStore *store, const NtRegistryRow *row, GBytes **value, GError **error)
{
    *value = NULL;
    return nt_store_get(store, NT_FAMILY_REGISTRY, row->bytes, 1, copy_value, value, error);
}

static json_t *parse_entry(NtSlice value, NtKind kind, GError **error)
{
    json_t *entry = nt_json_parse(value, NULL);
    if (!entry)
        g_set_error(error, NT_ERROR, NT_ERROR_CORRUPT, "a registry entry of kind '%c' is damaged",
                    kind);
    return entry;
}

gboolean nt_registry_get(NtStore *store, NtKind kind, const char *name, json_t **entry,
                         GError **error)
{
    NtRegistryRow row = nt_registry_row(kind, name);
    g_autoptr(GBytes) value = NULL;
    *entry = NULL;
    if (!nt_registry_read(store, &row, &value, error))
        return FALSE;
    return !value || (*entry = parse_entry(nt_slice_of_bytes(value), kind, error)) != NULL;
}

gboolean nt_registry_edit(NtStore *store, NtKind kind, const char *name, NtEditFunc edit,
                          gpointer user_data, GError **error)
{
    NtRegistryRow row = nt_registry_row(kind, name);
    for (guint attempt = 0; attempt < EDIT_ATTEMPTS_MAX; attempt++) {
        g_autoptr(GBytes) held = NULL;
        if (!nt_registry_read(store, &row, &held, error))
            return FALSE;
        NtSlice before = held ? nt_slice_of_bytes(held) : nt_slice_of_text("{}");
        g_autoptr(json_t) entry = parse_entry(before, kind, error);
        if (!entry || !edit(entry, user_data, error))
            return FALSE;

        g_autoptr(GBytes) after = nt_json_bytes(entry);
        NtCell cell = {.row = nt_slice(&row, sizeof row), .value = nt_slice_of_bytes(after)};
        gboolean done = nt_slice_equal(before, cell.value);
        if (!done &&
            !nt_store_swap(store, NT_FAMILY_REGISTRY, &cell, held ? &before : NULL, &done, error))
            return FALSE;
        if (done)
            return TRUE;
    }
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "too many writers are changing one entry");
}

static gboolean fill_if_empty(json_t *entry, gpointer wanted, GError **error G_GNUC_UNUSED)
{
    if (json_object_size(entry) == 0)
        json_object_update(entry, wanted);
    return TRUE;
}

gboolean nt_registry_ensure(NtStore *store, NtKind kind, const char *name, json_t *entry,
                            GError **error)
{
    return nt_registry_edit(store, kind, name, fill_if_empty, entry, error);
}

typedef struct {
    json_t *entries;
    GError *error;
} Listing;

static gboolean collect(const NtCell *cell, gpointer user_data)
{
    Listing *listing = user_data;
    json_t *entry = parse_entry(cell->value, cell->row.data[0], &listing->error);
    return json_array_append_new(listing->entries, entry) == 0;
}

json_t *nt_registry_list(NtStore *store, NtKind kind, GError **error)
{
    g_autoptr(json_t) entries = json_array();
    Listing listing = {.entries = entries};
    NtRegistryRow start = nt_registry_row(kind, NULL);
    gboolean scanned = nt_registry_scan(store, &start, 1, collect, &listing, error);
    return nt_pass_on(scanned, listing.error, error) ? g_steal_pointer(&entries) : NULL;
}

json_t *nt_registry_index(NtStore *store, NtKind kind, const char *key, GError **error)
{
    g_autoptr(json_t) list = nt_registry_list(store, kind, error);
    if (!list)
        return NULL;
    json_t *index = json_object(), *entry;
    gsize i;
    json_array_foreach (list, i, entry)
        json_object_set(index, nt_json_text(entry, key), entry);
    return index;
}

json_t *nt_registry_by_name(NtStore *store, NtKind kind, GError **error)
{
    return nt_registry_index(store, kind, "name", error);
}

gboolean nt_registry_edition(NtStore *store, const char *name, gint64 *edition, GError **error)
{
    g_autoptr(json_t) entry = NULL;
    gboolean ok = nt_registry_get(store, NT_KIND_EDITION, name, &entry, error);
    *edition = nt_json_int(entry, "edition");
    return ok;
}

static gboolean renumber(json_t *entry, gpointer user_data G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED)
{
    guint8 random[6];
    nt_random_bytes(random, sizeof random);
    json_object_set_new(entry, "edition",
                        json_integer((json_int_t)nt_load_be(random, sizeof random) + 1));
    return TRUE;
}

gboolean nt_registry_new_edition(NtStore *store, const char *name, GError **error)
{
    return nt_registry_edit(store, NT_KIND_EDITION, name, renumber, NULL, error);
}
