/* One page of a backup: registry cells, cases or journal chunks, compressed. docs/backup.md draws
 * it. It holds names, not codes or keys, so it fits any store and either key scheme. */
#pragma once

#include "lib/base/bytes.h"

typedef enum {
    NT_PAGE_CASES = 'C',
    NT_PAGE_JOURNAL = 'J',
    NT_PAGE_REGISTRY = 'R',
} NtPageKind;

static inline gboolean nt_page_kind_is_known(guint kind)
{
    return kind == NT_PAGE_CASES || kind == NT_PAGE_JOURNAL || kind == NT_PAGE_REGISTRY;
}

enum {
    NT_PAGE_BYTES_FULL = 2 * 1024 * 1024, /* a writer closes a page here */
    NT_PAGE_BYTES_MAX = 16 * 1024 * 1024, /* a reader refuses more, packed or unpacked */
};

/* Appends the page that holds `items`. */
void nt_backup_page_pack(GString *out, NtPageKind kind, NtSlice items);

/* The items of an untrusted page. The caller frees the result. */
GBytes *nt_backup_page_unpack(NtSlice page, NtPageKind *kind, GError **error);
