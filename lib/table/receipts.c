#include "lib/table/receipts.h"

#include "lib/table/registry.h"

/* A qualifier is a digest and then one of these, so "stored" is read first and wins. */
enum {
    STORED = 0,
    SET_ASIDE = 1,
};

enum {
    NUMBER_AT = NT_REGISTRY_NAME_END + NT_STREAM_ID_BYTES
};

static NtRegistryRow receipt_row(const char *agent, const NtStreamId *stream, guint64 number)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_RECEIPT, agent);
    memcpy(row.bytes + NT_REGISTRY_NAME_END, stream, NT_STREAM_ID_BYTES);
    nt_store_be(row.bytes + NUMBER_AT, number, 8);
    return row;
}

void nt_receipts_stage(NtBatch *batch, const NtEnvelope *block, const char *set_aside_reason)
{
    NtRegistryRow row = receipt_row(block->agent, &block->stream, block->number);
    guint8 qualifier[NT_DIGEST_BYTES + 1];
    memcpy(qualifier, &block->digest, NT_DIGEST_BYTES);
    qualifier[NT_DIGEST_BYTES] = set_aside_reason ? SET_ASIDE : STORED;
    nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(qualifier, sizeof qualifier),
                 nt_slice_of_text(set_aside_reason));
}

static gboolean collect(const NtCell *cell, gpointer user_data)
{
    NtReceipt *receipt = user_data;
    NtReceiptEntry entry = {.number = nt_load_be(cell->row.data + NUMBER_AT, 8)};
    NtCursor qualifier = nt_cursor(cell->qualifier);
    nt_take_into(&qualifier, &entry.digest, sizeof entry.digest);
    gboolean stored = nt_take_byte(&qualifier) == STORED && !qualifier.failed;

    GArray *entries = receipt->entries;
    const NtReceiptEntry *last =
        entries->len ? &g_array_index(entries, NtReceiptEntry, entries->len - 1) : NULL;
    if (last && last->number == entry.number) {
        if (memcmp(&last->digest, &entry.digest, sizeof entry.digest) == 0)
            return TRUE;
    } else if (entries->len >= NT_RECEIPT_NUMBERS_MAX) {
        receipt->more = TRUE;
        return FALSE;
    }
    entry.set_aside_reason = stored ? NULL : nt_slice_dup(cell->value);
    g_array_append_val(entries, entry);
    return TRUE;
}

gboolean nt_receipts_read(NtStore *store, const char *agent, const NtStreamId *stream, guint64 from,
                          NtReceipt *receipt, GError **error)
{
    NtRegistryRow start = receipt_row(agent, stream, from);
    return nt_registry_scan(store, &start, NUMBER_AT, collect, receipt, error);
}
