/* How an agent gets the index from a sink, a page at a time. These are the contents of envelopes.
 * Every request is unique and its answer names it, so no old list can be played again. */
#pragma once

#include "lib/base/crypto.h"

enum {
    NT_WATCH_PAGE_BYTES = 1024 * 1024
};

/* The caller frees the result. */
GBytes *nt_watch_request_encode(guint64 offset);
gboolean nt_watch_request_decode(NtSlice content, guint64 *offset, GError **error);

typedef struct {
    NtDigest request_digest;
    gint64 edition; /* 0: there is no list */
    guint64 total_bytes;
} NtWatchPageHead;

/* The caller frees the result. */
GBytes *nt_watch_page_encode(const NtWatchPageHead *head, NtSlice page);
/* Returns the page. The caller frees the result. */
GBytes *nt_watch_page_decode(NtSlice content, NtWatchPageHead *head, GError **error);
