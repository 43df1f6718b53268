#include "lib/store/batch.h"

#include <stdlib.h>

enum {
    PREFIX_BYTES = 16,
    SLAB_BYTES_MIN = 1024,
    SLAB_BYTES_MAX = 256 * 1024,
    INSERTION_SORT_MAX = 24,
};

/* Sorting compares the prefix, so that it seldom follows the pointer. No row is shorter. */
typedef struct {
    guint8 prefix[PREFIX_BYTES];
    const guint8 *key; /* row, qualifier, then the value */
    guint32 key_len, value_len;
} Entry;

struct NtBatch {
    GArray *entries[NT_FAMILIES];
    gboolean unsorted[NT_FAMILIES];
    GPtrArray *slabs;
    guint8 *free_at;
    gsize free_bytes, slab_bytes;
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

void nt_batch_add(NtBatch *batch, NtFamily family, const guint8 *row, NtSlice qualifier,
                  NtSlice value)
{
    gsize row_len = nt_families[family].row_bytes, key_len = row_len + qualifier.len;
    guint8 *key = allocate(batch, key_len + value.len);
    memcpy(key, row, row_len);
    if (qualifier.len)
        memcpy(key + row_len, qualifier.data, qualifier.len);
    if (value.len)
        memcpy(key + key_len, value.data, value.len);

    Entry entry = {.key = key, .key_len = (guint32)key_len, .value_len = (guint32)value.len};
    memcpy(entry.prefix, row, PREFIX_BYTES);
    g_array_append_val(batch->entries[family], entry);
    batch->unsorted[family] = TRUE;
}

void nt_batch_absorb(NtBatch *batch, NtBatch *from)
{
    for (guint family = 0; family < NT_FAMILIES; family++) {
        GArray *entries = from->entries[family];
        batch->unsorted[family] |= entries->len > 0;
        g_array_append_vals(batch->entries[family], entries->data, entries->len);
        from->entries[family] = g_array_new(FALSE, FALSE, sizeof(Entry));
        g_array_unref(entries);
    }
    g_ptr_array_extend_and_steal(batch->slabs, from->slabs);
    batch->slab_bytes += from->slab_bytes;
    from->slabs = g_ptr_array_new_with_free_func(g_free);
    from->free_bytes = from->slab_bytes = 0;
}

static inline int compare(const Entry *a, const Entry *b)
{
    for (guint at = 0; at < PREFIX_BYTES; at += 8) {
        guint64 left, right;
        memcpy(&left, a->prefix + at, 8);
        memcpy(&right, b->prefix + at, 8);
        if (left != right)
            return GUINT64_FROM_BE(left) < GUINT64_FROM_BE(right) ? -1 : 1;
    }
    return nt_slice_compare(nt_slice(a->key, a->key_len), nt_slice(b->key, b->key_len));
}

static int compare_for_qsort(const void *a, const void *b)
{
    return compare(a, b);
}

static void insertion_sort(Entry *entries, gsize count)
{
    for (gsize i = 1; i < count; i++) {
        Entry moving = entries[i];
        gsize at = i;
        for (; at > 0 && compare(&moving, &entries[at - 1]) < 0; at--)
            entries[at] = entries[at - 1];
        entries[at] = moving;
    }
}

/* Radix sort from the most significant byte: several times faster than qsort() on these keys. */
static void sort_from_byte(Entry *entries, Entry *spare, gsize count, guint byte)
{
    if (count <= INSERTION_SORT_MAX) {
        insertion_sort(entries, count);
        return;
    }
    if (byte == PREFIX_BYTES) {
        qsort(entries, count, sizeof *entries, compare_for_qsort);
        return;
    }
    guint32 ends[256] = {0};
    for (gsize i = 0; i < count; i++)
        ends[entries[i].prefix[byte]]++;
    if (ends[entries[0].prefix[byte]] == count) {
        sort_from_byte(entries, spare, count, byte + 1);
        return;
    }
    for (guint32 value = 0, start = 0; value < 256; value++) {
        guint32 size = ends[value];
        ends[value] = start;
        start += size;
    }
    for (gsize i = 0; i < count; i++)
        spare[ends[entries[i].prefix[byte]]++] = entries[i];
    memcpy(entries, spare, count * sizeof *entries);
    for (guint32 value = 0, start = 0; value < 256; start = ends[value++])
        if (ends[value] - start > 1)
            sort_from_byte(entries + start, spare, ends[value] - start, byte + 1);
}

void nt_batch_sort(NtBatch *batch)
{
    for (guint family = 0; family < NT_FAMILIES; family++) {
        GArray *array = batch->entries[family];
        if (!batch->unsorted[family] || array->len == 0)
            continue;
        Entry *entries = &g_array_index(array, Entry, 0);
        g_autofree Entry *spare = g_new(Entry, array->len);
        sort_from_byte(entries, spare, array->len, 0);

        guint kept = 1;
        for (guint i = 1; i < array->len; i++)
            if (compare(&entries[kept - 1], &entries[i]) != 0)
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
    const GArray *array = batch->entries[family];
    const Entry *entry = &g_array_index(array, Entry, index);
    /* Sorted cells lie scattered in memory, and callers walk them in order. */
    if (index + 8 < array->len)
        __builtin_prefetch(entry[8].key);
    gsize row_len = nt_families[family].row_bytes;
    return (NtCell){nt_slice(entry->key, row_len),
                    nt_slice(entry->key + row_len, entry->key_len - row_len),
                    nt_slice(entry->key + entry->key_len, entry->value_len)};
}

gsize nt_batch_bytes(const NtBatch *batch)
{
    gsize bytes = batch->slab_bytes;
    for (guint family = 0; family < NT_FAMILIES; family++)
        bytes += batch->entries[family]->len * sizeof(Entry);
    return bytes;
}
