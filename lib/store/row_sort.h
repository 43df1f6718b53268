/* Sorts by row, several times faster than qsort() on our keys. */
#pragma once

#include <glib.h>

enum {
    NT_SORT_PREFIX_BYTES = 16
};

/* Sorting compares the prefix, so that it seldom follows the pointer. */
typedef struct {
    guint8 prefix[NT_SORT_PREFIX_BYTES];
    const guint8 *rest; /* breaks ties */
    guint32 rest_len;
    guint32 number; /* the caller's */
} NtSortItem;

int nt_sort_item_compare(const NtSortItem *a, const NtSortItem *b);
void nt_sort_items(NtSortItem *items, gsize count);
