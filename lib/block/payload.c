#include "lib/block/payload.h"

#include "lib/base/compress.h"
#include "lib/base/error.h"

enum {
    PAYLOAD_VERSION = 1,
    TIME_BYTES = 6,
};

GBytes *nt_payload_make(NtPacker *packer, gint64 received_ms)
{
    g_autoptr(GString) packed = g_string_sized_new(nt_packer_bytes(packer) + 32);
    nt_packer_finish(packer, packed, packed);

    g_autoptr(GString) payload = g_string_new(NULL);
    nt_put_byte(payload, PAYLOAD_VERSION);
    nt_put_be(payload, (guint64)CLAMP(received_ms, 0, NT_TIME_MAX), TIME_BYTES);
    nt_compress(payload, nt_slice_of_buffer(packed));
    return g_bytes_new(payload->str, payload->len); /* without the room that was left over */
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
    g_autoptr(GBytes) packed =
        nt_decompress(nt_take(&in, in.left), NT_PAYLOAD_UNPACKED_BYTES_MAX, error);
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
