#include "lib/base/compress.h"

#include "lib/base/error.h"

#include <zstd.h>

enum {
    LEVEL = 1
};

void nt_compress(GString *out, NtSlice plain)
{
    gsize start = out->len, room = ZSTD_compressBound(plain.len);
    g_string_set_size(out, start + room);
    gsize len = ZSTD_compress(out->str + start, room, plain.data, plain.len, LEVEL);
    if (ZSTD_isError(len))
        g_error("zstd: %s", ZSTD_getErrorName(len));
    g_string_truncate(out, start + len);
}

GBytes *nt_decompress(NtSlice frame, gsize bytes_max, GError **error)
{
    unsigned long long len = ZSTD_getFrameContentSize(frame.data, frame.len);
    if (len == ZSTD_CONTENTSIZE_ERROR || len == ZSTD_CONTENTSIZE_UNKNOWN) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "the content is not a sized zstd frame");
        return NULL;
    }
    if (len > bytes_max) {
        g_set_error(error, NT_ERROR, NT_ERROR_TOO_LARGE,
                    "the content unpacks to %llu bytes; the limit is %zu", len, bytes_max);
        return NULL;
    }
    g_autofree guint8 *plain = g_malloc(len);
    if (ZSTD_decompress(plain, len, frame.data, frame.len) != len) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "the content does not decompress");
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&plain), len);
}
