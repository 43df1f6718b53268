#include "lib/backup/page.h"
#include "lib/base/error.h"
#include "lib/block/payload.h"
#include "lib/table/backup.h"
#include "lib/table/cases.h"
#include "lib/table/journal_key.h"
#include "lib/table/registry.h"
#include "lib/table/staging.h"

enum {
    BATCH_BYTES_FULL = 32 * 1024 * 1024,
    QUALIFIER_BYTES_MAX = 4096,
    SOURCE_BYTES_MAX = 512,
};

static gboolean malformed(GError **error)
{
    return nt_fail(error, NT_ERROR_INVALID, "the backup's page is malformed");
}

static gboolean stage_arrival(NtTables *tables, NtCursor *in, NtSlice packed, NtSlice images,
                              NtBatch *batch, guint64 *count, GError **error)
{
    gint64 received_ms = (gint64)nt_take_be(in, NT_JOURNAL_TIME_BYTES);
    NtSlice source_name = nt_take_sized(in);
    NtUnpacker records;
    nt_unpacker_init_split(&records, packed, &images, received_ms);
    if (in->failed || received_ms > NT_TIME_MAX || source_name.len > SOURCE_BYTES_MAX ||
        records.left > NT_PAYLOAD_RECORDS_MAX)
        return malformed(error);

    g_autofree char *name = nt_slice_dup(source_name);
    g_auto(NtStaged) staged = {0};
    if (!nt_stage_records(tables, &records, &(NtSource){.name = name}, batch, &staged, error))
        return FALSE;
    *count = staged.records;
    return staged.bad_records == 0 ||
           nt_fail(error, NT_ERROR_INVALID, "a chunk of the backup is bad: %s", staged.first_fault);
}

static gboolean restore_journal(NtTables *tables, NtWriter *writer, NtCursor in, guint64 *records,
                                GError **error)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    while (in.left) {
        NtSlice packed = nt_take_sized(&in), images = nt_take_sized(&in);
        guint64 arrivals = nt_take_varint(&in), count = 0;
        if (arrivals == 0)
            return malformed(error);
        for (; arrivals > 0; arrivals--)
            if (!stage_arrival(tables, &in, packed, images, batch, &count, error) ||
                (nt_batch_bytes(batch) >= BATCH_BYTES_FULL &&
                 !nt_writer_commit(writer, batch, error)))
                return FALSE;
        *records += count;
    }
    return nt_writer_commit(writer, batch, error);
}

static gboolean restore_cases(NtStore *store, NtCursor in, GError **error)
{
    while (in.left) {
        NtSlice text = nt_take_sized(&in), evidence = nt_take_sized(&in);
        g_autoptr(json_t) entry = in.failed ? NULL : nt_json_parse(text, NULL);
        if (!entry || evidence.len == 0)
            return malformed(error);
        if (!nt_case_restore(store, entry, evidence, error))
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    const NtPublicKey *site;
    NtYieldsFunc yields;
    gpointer user_data;
    GHashTable *held; /* the keys (GBytes) of the cells that stay as they are */
} Merge;

static GBytes *key_of(const NtCell *cell)
{
    GString *key = g_string_new(NULL);
    nt_put_slice(key, cell->row);
    nt_put_slice(key, cell->qualifier);
    return g_string_free_to_bytes(key);
}

static gboolean note_held(const NtCell *cell, gpointer user_data)
{
    Merge *merge = user_data;
    if (!merge->yields(cell, merge->site, merge->user_data))
        g_hash_table_add(merge->held, key_of(cell));
    return TRUE;
}

static gboolean find_held(NtStore *store, const NtBatch *sorted, Merge *merge, GError **error)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    NtSlice last = {0};
    for (gsize i = 0; i < nt_batch_count(sorted, NT_FAMILY_REGISTRY); i++) {
        NtSlice row = nt_batch_cell(sorted, NT_FAMILY_REGISTRY, i).row;
        if (!nt_slice_equal(row, last))
            nt_put_slice(rows, row);
        last = row;
    }
    return nt_store_get(store, NT_FAMILY_REGISTRY, (const guint8 *)rows->str,
                        rows->len / NT_REGISTRY_ROW_BYTES, note_held, merge, error);
}

static gboolean restore_registry(NtStore *store, NtCursor in, NtYieldsFunc yields,
                                 gpointer user_data, GError **error)
{
    NtPublicKey site;
    nt_take_into(&in, &site, sizeof site);
    g_autoptr(NtBatch) offered = nt_batch_new(), lacking = nt_batch_new();
    while (in.left && !in.failed) {
        NtSlice row = nt_take(&in, NT_REGISTRY_ROW_BYTES);
        NtSlice qualifier = nt_take_sized(&in), value = nt_take_sized(&in);
        in.failed =
            in.failed || qualifier.len > QUALIFIER_BYTES_MAX || !nt_kind_is_portable(row.data[0]);
        if (!in.failed)
            nt_batch_add(offered, NT_FAMILY_REGISTRY, row.data, qualifier, value);
    }
    if (in.failed)
        return malformed(error);
    nt_batch_sort(offered);

    g_autoptr(GHashTable) held =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    if (!find_held(store, offered, &(Merge){&site, yields, user_data, held}, error))
        return FALSE;
    for (gsize i = 0; i < nt_batch_count(offered, NT_FAMILY_REGISTRY); i++) {
        NtCell cell = nt_batch_cell(offered, NT_FAMILY_REGISTRY, i);
        g_autoptr(GBytes) key = key_of(&cell);
        if (!g_hash_table_contains(held, key))
            nt_batch_add(lacking, NT_FAMILY_REGISTRY, cell.row.data, cell.qualifier, cell.value);
    }
    return nt_store_put(store, lacking, error);
}

gboolean nt_backup_restore(NtTables *tables, NtWriter *writer, NtSlice page, NtYieldsFunc yields,
                           gpointer user_data, guint64 *records, GError **error)
{
    NtPageKind kind;
    g_autoptr(GBytes) items = nt_backup_page_unpack(page, &kind, error);
    if (!items)
        return FALSE;
    NtCursor in = nt_cursor(nt_slice_of_bytes(items));
    if (kind == NT_PAGE_CASES)
        return restore_cases(tables->store, in, error);
    return kind == NT_PAGE_JOURNAL ? restore_journal(tables, writer, in, records, error)
                                   : restore_registry(tables->store, in, yields, user_data, error);
}
