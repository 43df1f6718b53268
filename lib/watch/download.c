#include "lib/watch/download.h"

#include "lib/base/compress.h"
#include "lib/base/error.h"

enum {
    NONCE_BYTES = 16
};

GBytes *nt_watch_request_encode(guint64 offset)
{
    guint8 request[8 + NONCE_BYTES];
    nt_store_be(request, offset, 8);
    nt_random_bytes(request + 8, NONCE_BYTES);
    return g_bytes_new(request, sizeof request);
}

gboolean nt_watch_request_decode(NtSlice content, guint64 *offset, GError **error)
{
    NtCursor in = nt_cursor(content);
    *offset = nt_take_be(&in, 8);
    return in.left == NONCE_BYTES ||
           nt_fail(error, NT_ERROR_INVALID, "the request for the watchlist is malformed");
}

GBytes *nt_watch_page_encode(const NtWatchPageHead *head, NtSlice page)
{
    GString *out = g_string_new(NULL);
    nt_put(out, &head->request_digest, sizeof head->request_digest);
    nt_put_be(out, (guint64)head->edition, 8);
    nt_put_be(out, head->total_bytes, 8);
    nt_compress(out, page);
    return g_string_free_to_bytes(out);
}

GBytes *nt_watch_page_decode(NtSlice content, NtWatchPageHead *head, GError **error)
{
    NtCursor in = nt_cursor(content);
    nt_take_into(&in, &head->request_digest, sizeof head->request_digest);
    head->edition = (gint64)nt_take_be(&in, 8);
    head->total_bytes = nt_take_be(&in, 8);
    return nt_decompress(nt_take(&in, in.left), NT_WATCH_PAGE_BYTES, error);
}
