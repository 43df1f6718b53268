#include "lib/block/payload.h"

#include "lib/base/error.h"

#include <zstd.h>

enum {
    PAYLOAD_VERSION = 1,
    TIME_BYTES = 6,
    COMPRESSION_LEVEL = 1,
};

GBytes *nt_payload_make(NtPacker *packer, gint64 received_ms)
{
    g_autoptr(GString) packed = g_string_sized_new(nt_packer_bytes(packer) + 32);
    nt_packer_finish(packer, packed, packed);

    gsize head = 1 + TIME_BYTES, room = ZSTD_compressBound(packed->len);
    guint8 *payload = g_malloc(head + room);
    payload[0] = PAYLOAD_VERSION;
    nt_store_be(payload + 1, (guint64)CLAMP(received_ms, 0, NT_TIME_MAX), TIME_BYTES);
    gsize len = ZSTD_compress(payload + head, room, packed->str, packed->len, COMPRESSION_LEVEL);
    if (ZSTD_isError(len))
        g_error("zstd: %s", ZSTD_getErrorName(len));
    return g_bytes_new_take(g_realloc(payload, head + len), head + len);
}

static GBytes *decompress(NtSlice frame, GError **error)
{
    unsigned long long len = ZSTD_getFrameContentSize(frame.data, frame.len);
    if (len == ZSTD_CONTENTSIZE_ERROR || len == ZSTD_CONTENTSIZE_UNKNOWN) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "the payload is not a sized zstd frame");
        return NULL;
    }
    if (len > NT_PAYLOAD_UNPACKED_BYTES_MAX) {
        g_set_error(error, NT_ERROR, NT_ERROR_TOO_LARGE,
                    "the payload unpacks to %llu bytes; the limit is %d", len,
                    NT_PAYLOAD_UNPACKED_BYTES_MAX);
        return NULL;
    }
    g_autofree guint8 *packed = g_malloc(len);
    if (ZSTD_decompress(packed, len, frame.data, frame.len) != len) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "the payload does not decompress");
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&packed), len);
}

GBytes *nt_payload_open(NtSlice payload, NtUnpacker *unpacker, GError **error)
{
    NtCursor in = nt_cursor(payload);
    guint8 version = nt_take_byte(&in);
    gint64 received_ms = (gint64)nt_take_be(&in, TIME_BYTES);
    if (in.failed || version != PAYLOAD_VERSION || received_ms > NT_TIME_MAX) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "not a payload of version %d",
                    PAYLOAD_VERSION);
        return NULL;
    }
    g_autoptr(GBytes) packed = decompress(nt_take(&in, in.left), error);
    if (!packed)
        return NULL;
    nt_unpacker_init(unpacker, nt_slice_of_bytes(packed), received_ms);
    if (unpacker->left > NT_PAYLOAD_RECORDS_MAX) {
        g_set_error(error, NT_ERROR, NT_ERROR_TOO_LARGE, "the payload has more than %d records",
                    NT_PAYLOAD_RECORDS_MAX);
        return NULL;
    }
    return g_steal_pointer(&packed);
}
