/* One page of a backup: registry cells or journal chunks, compressed. docs/backup.md draws it.
 * It holds names, not codes or keys, so it fits any store and either key scheme. */
#pragma once

#include "lib/base/bytes.h"

typedef enum {
    NT_PAGE_JOURNAL = 'J',
    NT_PAGE_REGISTRY = 'R',
} NtPageKind;

enum {
    NT_PAGE_BYTES_FULL = 2 * 1024 * 1024, /* a writer closes a page here */
    NT_PAGE_BYTES_MAX = 16 * 1024 * 1024, /* a reader refuses more, packed or unpacked */
};

/* Appends the page that holds `items`. */
void nt_backup_page_pack(GString *out, NtPageKind kind, NtSlice items);

/* The items of an untrusted page. */
GBytes *nt_backup_page_unpack(NtSlice page, NtPageKind *kind, GError **error);
