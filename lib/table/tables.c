#include "lib/table/tables.h"

#include "lib/base/error.h"
#include "lib/table/registry.h"

static gboolean settle_format(json_t *format, gpointer scheme_name, GError **error)
{
    if (json_object_size(format) == 0) {
        json_object_set_new(format, "version", json_integer(NT_STORE_FORMAT_VERSION));
        json_object_set_new(format, "row_key", json_string(scheme_name));
    }
    gint64 version = nt_json_int(format, "version");
    const char *stored = nt_json_text(format, "row_key");
    if (version != NT_STORE_FORMAT_VERSION || !stored)
        return nt_fail(error, NT_ERROR_CONFLICT,
                       "the store has format version %" G_GINT64_FORMAT
                       ", and this release reads version %d",
                       version, NT_STORE_FORMAT_VERSION);
    if (!g_str_equal(stored, scheme_name))
        return nt_fail(error, NT_ERROR_CONFLICT,
                       "the store has %s row keys, but store.row_key says %s", stored,
                       (const char *)scheme_name);
    return TRUE;
}

NtTables *nt_tables_open(NtStore *store, NtKeyScheme scheme, GError **error)
{
    g_autoptr(NtTables) tables = g_new(NtTables, 1);
    *tables = (NtTables){store, scheme, nt_names_new(store)};
    if (!nt_registry_edit(store, NT_KIND_FORMAT, NULL, settle_format,
                          (gpointer)nt_key_scheme_names[scheme], error) ||
        !nt_names_refresh(tables->names, error))
        return NULL;
    return g_steal_pointer(&tables);
}

void nt_tables_close(NtTables *tables)
{
    nt_names_free(tables->names);
    nt_store_close(tables->store);
    g_free(tables);
}
