#include "lib/read/list/page.h"

#include "lib/base/error.h"

/* After the mark come the column names, then each entry's line, text, details and cells. */
static const guint8 mark[] = {0, 'l', 'i', 's', 't', 1};

/* A short list too keeps several of the sink's cores busy. */
enum {
    FIRST_PAGE_BYTES = 32 * 1024
};

typedef struct {
    const char *name;
    GString *page;
    gsize full_at, page_bytes;
    guint pages;
    guint64 entries;
    NtListPageFunc take;
    gpointer user_data;
} Paging;

static gboolean end_page(Paging *paging, GError **error)
{
    gboolean ok = paging->take(nt_slice_of_buffer(paging->page), paging->user_data, error);
    g_string_truncate(paging->page, 0);
    if (++paging->pages % 2 == 0 && paging->full_at < paging->page_bytes)
        paging->full_at = MIN(paging->full_at * 4, paging->page_bytes);
    return ok;
}

static gboolean put_entry(const NtListed *listed, gpointer user_data, GError **error)
{
    Paging *paging = user_data;
    GString *page = paging->page;
    if (++paging->entries > NT_LIST_ENTRIES_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE,
                       "%s: line %" G_GUINT64_FORMAT ": a list has at most %d entries; split it",
                       paging->name, listed->line, NT_LIST_ENTRIES_MAX);
    if (page->len == 0) {
        nt_put(page, mark, sizeof mark);
        nt_put_varint(page, listed->columns);
        for (guint i = 0; i < listed->columns; i++)
            nt_put_sized(page, listed->names[i]);
    }
    gboolean has_details = listed->currency.len || listed->value.len || listed->fault.len;
    nt_put_varint(page, listed->line << 1 | (guint)has_details);
    nt_put_sized(page, listed->text);
    if (has_details) {
        nt_put_sized(page, listed->currency);
        nt_put_sized(page, listed->value);
        nt_put_sized(page, listed->fault);
    }
    for (guint i = 0; i < listed->columns; i++)
        nt_put_sized(page, listed->cells[i]);
    return page->len < paging->full_at || end_page(paging, error);
}

gboolean nt_list_paginate(FILE *file, const char *name, const NtReadOptions *options,
                          gsize page_bytes, NtListPageFunc take, gpointer user_data,
                          guint64 *entries, GError **error)
{
    g_autoptr(GString) page = g_string_new(NULL);
    Paging paging = {.name = name,
                     .page = page,
                     .page_bytes = page_bytes,
                     .take = take,
                     .user_data = user_data,
                     .full_at = page_bytes == G_MAXSIZE ? page_bytes : FIRST_PAGE_BYTES};
    if (!nt_read_serial_list(file, name, options, put_entry, &paging, error))
        return FALSE;
    *entries = paging.entries;
    if (paging.entries == 0)
        return nt_fail(error, NT_ERROR_INVALID, "%s: it lists no serial", name);
    return page->len == 0 || end_page(&paging, error);
}

gboolean nt_is_list_page(NtSlice bytes)
{
    return bytes.len >= sizeof mark && memcmp(bytes.data, mark, sizeof mark) == 0;
}

static NtSlice take_text(NtCursor *in)
{
    NtSlice text = nt_take_sized(in);
    if (text.len && !g_utf8_validate_len((const char *)text.data, text.len, NULL))
        in->failed = TRUE;
    return text;
}

void nt_list_page_open(NtListPage *page, NtSlice bytes)
{
    page->in = nt_cursor(bytes);
    nt_take(&page->in, sizeof mark);
    guint64 columns = nt_take_varint(&page->in);
    page->in.failed |= !nt_is_list_page(bytes) || columns > NT_LIST_COLUMNS_MAX;
    page->listed = (NtListed){.columns = page->in.failed ? 0 : (guint)columns,
                              .names = page->names,
                              .cells = page->cells};
    for (guint i = 0; i < page->listed.columns; i++)
        page->names[i] = take_text(&page->in);
}

gboolean nt_list_page_next(NtListPage *page)
{
    NtCursor *in = &page->in;
    NtListed *listed = &page->listed;
    if (in->left == 0 || in->failed)
        return FALSE;
    guint64 head = nt_take_varint(in);
    listed->line = head >> 1;
    listed->text = take_text(in);
    listed->currency = listed->value = listed->fault = nt_slice(NULL, 0);
    if (head & 1) {
        listed->currency = take_text(in);
        listed->value = take_text(in);
        listed->fault = take_text(in);
    }
    for (guint i = 0; i < listed->columns; i++)
        page->cells[i] = take_text(in);
    in->failed |= listed->text.len > NT_TEXT_BYTES_MAX;
    return !in->failed;
}
