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

static guint64 number_of(const NtCell *cell)
{
    return nt_load_be(cell->row.data + NUMBER_AT, 8);
}

static gboolean says_stored(const NtCell *cell)
{
    return cell->qualifier.len > NT_DIGEST_BYTES && cell->qualifier.data[NT_DIGEST_BYTES] == STORED;
}

static gboolean collect(const NtCell *cell, gpointer user_data)
{
    NtReceipt *receipt = user_data;
    NtReceiptEntry entry = {.number = number_of(cell)};
    NtCursor qualifier = nt_cursor(cell->qualifier);
    nt_take_into(&qualifier, &entry.digest, sizeof entry.digest);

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
    entry.set_aside_reason = says_stored(cell) ? NULL : nt_slice_dup(cell->value);
    g_array_append_val(entries, entry);
    return TRUE;
}

gboolean nt_receipts_read(NtStore *store, const char *agent, const NtStreamId *stream, guint64 from,
                          NtReceipt *receipt, GError **error)
{
    NtRegistryRow start = receipt_row(agent, stream, from);
    return nt_registry_scan(store, &start, NUMBER_AT, collect, receipt, error);
}

typedef struct {
    NtNumberRange unseen;
    GArray *missing;
} Search;

static gboolean note_missing(const NtCell *cell, gpointer user_data)
{
    Search *search = user_data;
    guint64 number = number_of(cell);
    if (number > search->unseen.last)
        return FALSE;
    if (!says_stored(cell))
        return TRUE;
    if (number > search->unseen.first)
        g_array_append_vals(search->missing, &(NtNumberRange){search->unseen.first, number - 1}, 1);
    search->unseen.first = number + 1;
    return TRUE;
}

gboolean nt_receipts_find_missing(NtStore *store, const char *agent, const NtStreamId *stream,
                                  NtNumberRange range, GArray *missing, GError **error)
{
    Search search = {range, missing};
    NtRegistryRow start = receipt_row(agent, stream, range.first);
    if (range.first <= range.last &&
        !nt_registry_scan(store, &start, NUMBER_AT, note_missing, &search, error))
        return FALSE;
    if (search.unseen.first <= search.unseen.last)
        g_array_append_val(missing, search.unseen);
    return TRUE;
}

static gboolean note_stream(const NtCell *cell, gpointer streams)
{
    g_array_append_vals(streams, cell->row.data + NT_REGISTRY_NAME_END, 1);
    return FALSE;
}

gboolean nt_receipts_list_streams(NtStore *store, const char *agent, GArray *streams,
                                  GError **error)
{
    NtRegistryRow start = nt_registry_row(NT_KIND_RECEIPT, agent);
    for (;;) {
        guint known = streams->len;
        if (!nt_registry_scan(store, &start, NT_REGISTRY_NAME_END, note_stream, streams, error))
            return FALSE;
        if (streams->len == known)
            return TRUE;
        start = receipt_row(agent, &g_array_index(streams, NtStreamId, known), G_MAXUINT64);
    }
}

static gboolean note_number(const NtCell *cell, gpointer highest)
{
    *(guint64 *)highest = number_of(cell);
    return TRUE;
}

gboolean nt_receipts_highest(NtStore *store, const char *agent, const NtStreamId *stream,
                             guint64 *highest, GError **error)
{
    NtRegistryRow start = receipt_row(agent, stream, 0);
    *highest = 0;
    return nt_registry_scan(store, &start, NUMBER_AT, note_number, highest, error);
}
