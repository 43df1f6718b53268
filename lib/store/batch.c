#include "lib/store/batch.h"

#include "lib/store/row_sort.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SLAB_BYTES_MIN = 1024,
    SLAB_BYTES_MAX = 256 * 1024,
    RECENT_QUALIFIERS = 32,
};

/* `rest` is the row, unless the prefix holds it all, and the qualifier. A value of `number` bytes
 * follows. No row is shorter than the prefix. */
typedef NtSortItem Entry;

struct NtBatch {
    GArray *entries[NT_FAMILIES];
    gboolean unsorted[NT_FAMILIES];
    GPtrArray *slabs;
    guint8 *free_at;
    gsize free_bytes, slab_bytes;
    NtSlice recent[RECENT_QUALIFIERS]; /* by hash */
};

NtBatch *nt_batch_new(void)
{
    NtBatch *batch = g_new0(NtBatch, 1);
    for (guint family = 0; family < NT_FAMILIES; family++)
        batch->entries[family] = g_array_new(FALSE, FALSE, sizeof(Entry));
    batch->slabs = g_ptr_array_new_with_free_func(g_free);
    return batch;
}

void nt_batch_free(NtBatch *batch)
{
    for (guint family = 0; family < NT_FAMILIES; family++)
        g_array_unref(batch->entries[family]);
    g_ptr_array_unref(batch->slabs);
    g_free(batch);
}

static guint8 *allocate(NtBatch *batch, gsize len)
{
    if (len > batch->free_bytes) {
        batch->free_bytes = MAX(len, CLAMP(batch->slab_bytes, SLAB_BYTES_MIN, SLAB_BYTES_MAX));
        batch->free_at = g_malloc(batch->free_bytes);
        batch->slab_bytes += batch->free_bytes;
        g_ptr_array_add(batch->slabs, batch->free_at);
    }
    batch->free_at += len;
    batch->free_bytes -= len;
    return batch->free_at - len;
}

static gsize row_bytes_in_rest(NtFamily family)
{
    gsize row_bytes = nt_families[family].row_bytes;
    return row_bytes > NT_SORT_PREFIX_BYTES ? row_bytes : 0;
}

static const guint8 *keep(NtBatch *batch, NtSlice row, NtSlice qualifier, NtSlice value)
{
    const NtSlice parts[] = {row, qualifier, value};
    guint8 *kept = allocate(batch, row.len + qualifier.len + value.len + 1), *at = kept;
    for (guint i = 0; i < G_N_ELEMENTS(parts); at += parts[i++].len)
        if (parts[i].len)
            memcpy(at, parts[i].data, parts[i].len);
    return kept;
}

/* The notes of one event and type have the same qualifier, and one copy does for them all. */
static const guint8 *keep_shared(NtBatch *batch, NtSlice qualifier)
{
    NtSlice *recent =
        &batch->recent[XXH3_64bits(qualifier.data, qualifier.len) % RECENT_QUALIFIERS];
    if (!recent->data || !nt_slice_equal(*recent, qualifier))
        *recent = nt_slice(keep(batch, (NtSlice){0}, qualifier, (NtSlice){0}), qualifier.len);
    return recent->data;
}

void nt_batch_add(NtBatch *batch, NtFamily family, const guint8 *row, NtSlice qualifier,
                  NtSlice value)
{
    NtSlice wide_row = nt_slice(row, row_bytes_in_rest(family));
    Entry entry = {.rest = wide_row.len || value.len ? keep(batch, wide_row, qualifier, value)
                                                     : keep_shared(batch, qualifier),
                   .rest_len = (guint32)(wide_row.len + qualifier.len),
                   .number = (guint32)value.len};
    memcpy(entry.prefix, row, sizeof entry.prefix);
    g_array_append_val(batch->entries[family], entry);
    batch->unsorted[family] = TRUE;
}

void nt_batch_absorb(NtBatch *batch, NtBatch *from)
{
    for (guint family = 0; family < NT_FAMILIES; family++) {
        GArray *entries = from->entries[family];
        batch->unsorted[family] |= entries->len > 0;
        if (batch->entries[family]->len == 0) {
            from->entries[family] = batch->entries[family];
            batch->entries[family] = entries;
        } else if (entries->len) {
            g_array_append_vals(batch->entries[family], entries->data, entries->len);
            from->entries[family] = g_array_new(FALSE, FALSE, sizeof(Entry));
            g_array_unref(entries);
        }
    }
    g_ptr_array_extend_and_steal(batch->slabs, from->slabs);
    batch->slab_bytes += from->slab_bytes;
    from->slabs = g_ptr_array_new_with_free_func(g_free);
    from->free_bytes = from->slab_bytes = 0;
    memset(from->recent, 0, sizeof from->recent);
}

void nt_batch_sort(NtBatch *batch)
{
    for (guint family = 0; family < NT_FAMILIES; family++) {
        GArray *array = batch->entries[family];
        if (!batch->unsorted[family] || array->len == 0)
            continue;
        Entry *entries = &g_array_index(array, Entry, 0);
        nt_sort_items(entries, array->len);

        guint kept = 1;
        for (guint i = 1; i < array->len; i++)
            if (nt_sort_item_compare(&entries[kept - 1], &entries[i]) != 0)
                entries[kept++] = entries[i];
        g_array_set_size(array, kept);
        batch->unsorted[family] = FALSE;
    }
}

gsize nt_batch_count(const NtBatch *batch, NtFamily family)
{
    return batch->entries[family]->len;
}

NtCell nt_batch_cell(const NtBatch *batch, NtFamily family, gsize index)
{
    const Entry *entry = &g_array_index(batch->entries[family], Entry, index);
    gsize skipped = row_bytes_in_rest(family);
    return (NtCell){nt_slice(skipped ? entry->rest : entry->prefix, nt_families[family].row_bytes),
                    nt_slice(entry->rest + skipped, entry->rest_len - skipped),
                    nt_slice(entry->rest + entry->rest_len, entry->number)};
}

gsize nt_batch_bytes(const NtBatch *batch)
{
    gsize bytes = batch->slab_bytes;
    for (guint family = 0; family < NT_FAMILIES; family++)
        bytes += batch->entries[family]->len * sizeof(Entry);
    return bytes;
}
