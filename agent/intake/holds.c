#include "agent/intake/holds.h"

void nt_holds_reset(NtHolds *holds)
{
    nt_holds_clear(holds);
    *holds = (NtHolds){.devices = g_hash_table_new(g_str_hash, g_str_equal)};
}

void nt_holds_clear(NtHolds *holds)
{
    g_clear_pointer(&holds->devices, g_hash_table_unref);
}

static void add_renamed(gpointer id G_GNUC_UNUSED, gpointer name, gpointer devices)
{
    g_hash_table_add(devices, name);
}

void nt_holds_add_file(NtHolds *holds, const NtRules *rules)
{
    if (rules->device)
        g_hash_table_add(holds->devices, rules->device);
    else
        holds->all = TRUE;
    if (rules->device_ids)
        g_hash_table_foreach(rules->device_ids, add_renamed, holds->devices);
}

void nt_holds_add_folder(NtHolds *holds, const NtRules *rules)
{
    nt_holds_add_file(holds, rules);
    for (guint i = 0; rules->folders && i < rules->folders->len; i++)
        nt_holds_add_folder(holds, rules->folders->pdata[i]);
}

gboolean nt_holds_have(const NtHolds *holds, const char *device)
{
    return holds->all || g_hash_table_contains(holds->devices, device);
}

GPtrArray *nt_holds_list_released(const NtHolds *holds, NtDb *db)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *row = nt_db_query(db, "SELECT name FROM devices WHERE complete_ms != latest_ms");
    while (nt_db_next(db, row)) {
        g_autofree char *name = nt_db_column_text(row, 0);
        if (name && !nt_holds_have(holds, name))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names;
}
