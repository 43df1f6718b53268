#include "lib/store/row_sort.h"

#include "lib/base/bytes.h"

#include <stdlib.h>

enum {
    INSERTION_SORT_MAX = 24
};

int nt_sort_item_compare(const NtSortItem *a, const NtSortItem *b)
{
    for (guint at = 0; at < NT_SORT_PREFIX_BYTES; at += 8) {
        guint64 left, right;
        memcpy(&left, a->prefix + at, 8);
        memcpy(&right, b->prefix + at, 8);
        if (left != right)
            return GUINT64_FROM_BE(left) < GUINT64_FROM_BE(right) ? -1 : 1;
    }
    return nt_slice_compare(nt_slice(a->rest, a->rest_len), nt_slice(b->rest, b->rest_len));
}

static int compare_for_qsort(const void *a, const void *b)
{
    return nt_sort_item_compare(a, b);
}

static void insertion_sort(NtSortItem *items, gsize count)
{
    for (gsize i = 1; i < count; i++) {
        NtSortItem moving = items[i];
        gsize at = i;
        for (; at > 0 && nt_sort_item_compare(&moving, &items[at - 1]) < 0; at--)
            items[at] = items[at - 1];
        items[at] = moving;
    }
}

/* Radix sort from the most significant byte. */
static void sort_from_byte(NtSortItem *items, NtSortItem *spare, gsize count, guint byte)
{
    if (count <= INSERTION_SORT_MAX) {
        insertion_sort(items, count);
        return;
    }
    if (byte == NT_SORT_PREFIX_BYTES) {
        qsort(items, count, sizeof *items, compare_for_qsort);
        return;
    }
    guint32 ends[256] = {0};
    for (gsize i = 0; i < count; i++)
        ends[items[i].prefix[byte]]++;
    if (ends[items[0].prefix[byte]] == count) {
        sort_from_byte(items, spare, count, byte + 1);
        return;
    }
    for (guint32 value = 0, start = 0; value < 256; value++) {
        guint32 size = ends[value];
        ends[value] = start;
        start += size;
    }
    for (gsize i = 0; i < count; i++)
        spare[ends[items[i].prefix[byte]]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (guint32 value = 0, start = 0; value < 256; start = ends[value++])
        if (ends[value] - start > 1)
            sort_from_byte(items + start, spare, ends[value] - start, byte + 1);
}

void nt_sort_items(NtSortItem *items, gsize count)
{
    g_autofree NtSortItem *spare = g_new(NtSortItem, count);
    sort_from_byte(items, spare, count, 0);
}
