#include "tests/unit/table/stored.h"

#include "lib/store/embedded/embedded.h"
#include "lib/table/staging.h"

#include <criterion/criterion.h>

static char *folder;
NtTables *tables;

NtTables *open_tables(NtKeyScheme scheme, GError **error)
{
    NtStore *store = nt_embedded_open(&(NtEmbeddedOptions){folder, 1 << 20}, scheme, error);
    return store ? nt_tables_open(store, scheme, error) : NULL;
}

void stored_set_up(void)
{
    folder = fixture_folder_new();
    assert_ok(tables = open_tables(NT_KEYS_REVERSED, &error));
}

void stored_tear_down(void)
{
    g_clear_pointer(&tables, nt_tables_close);
    fixture_folder_free(folder);
}

static gboolean is_not_foreign(NtSlice device, gpointer user_data G_GNUC_UNUSED)
{
    return !nt_slice_equal(device, nt_slice_of_text("foreign"));
}

guint64 store_records(const NtRecord *records, guint count, gint64 received_ms)
{
    g_autoptr(NtPacker) packer = nt_packer_new();
    for (guint i = 0; i < count; i++)
        nt_packer_add(packer, &records[i]);
    g_autoptr(GString) packed = g_string_new(NULL);
    nt_packer_finish(packer, packed, packed);
    NtUnpacker unpacker;
    nt_unpacker_init(&unpacker, nt_slice_of_buffer(packed), received_ms);

    g_autoptr(NtBatch) batch = nt_batch_new();
    g_auto(NtStaged) staged = {0};
    NtSource source = {.name = "agent", .may_report = is_not_foreign};
    assert_ok(nt_stage_records(tables, &unpacker, &source, batch, &staged, &error));
    assert_ok(nt_store_put(tables->store, batch, &error));
    return staged.records;
}
