/* A run of a list's entries, packed for a request or for the store. */
#pragma once

#include "lib/read/list/serial_list.h"

enum {
    NT_LIST_ENTRIES_MAX = 10000000,
    /* A page ends with the entry that takes it past this, so it fits one of a job's cells. */
    NT_LIST_PAGE_BYTES = 176 * 1024,
};

/* Takes a page that lives until it returns. */
typedef gboolean (*NtListPageFunc)(NtSlice page, gpointer user_data, GError **error);

/* Reads a list, which must have from one to NT_LIST_ENTRIES_MAX entries, and counts them. Pages
 * start small and grow up to `page_bytes`. */
gboolean nt_list_paginate(FILE *file, const char *name, const NtReadOptions *options,
                          gsize page_bytes, NtListPageFunc take, gpointer user_data,
                          guint64 *entries, GError **error);

/* No list file starts like a page. */
gboolean nt_is_list_page(NtSlice bytes);

/* `listed` points into the page and into this. Its names are there from the start. */
typedef struct {
    NtListed listed;
    NtCursor in; /* `failed` once the page has turned out to be malformed */
    NtSlice names[NT_LIST_COLUMNS_MAX], cells[NT_LIST_COLUMNS_MAX];
} NtListPage;

/* The bytes need not be trusted. */
void nt_list_page_open(NtListPage *page, NtSlice bytes);
/* Moves `page->listed` to the next entry. FALSE at the end, or at a fault. */
gboolean nt_list_page_next(NtListPage *page);
