/* A block's payload: the time received and the packed records, compressed.
 * It is what the spool keeps and what `import` sends. */
#pragma once

#include "lib/block/records.h"

enum {
    /* A writer closes a payload at either of these. */
    NT_PAYLOAD_RECORDS_FULL = 16384,
    NT_PAYLOAD_BYTES_FULL = 1024 * 1024,
    /* A reader refuses one past either of these. */
    NT_PAYLOAD_RECORDS_MAX = 32768,
    NT_PAYLOAD_UNPACKED_BYTES_MAX = 4 * 1024 * 1024,
};

static inline gboolean nt_payload_is_full(const NtPacker *packer)
{
    return nt_packer_count(packer) >= NT_PAYLOAD_RECORDS_FULL ||
           nt_packer_bytes(packer) >= NT_PAYLOAD_BYTES_FULL;
}

/* Empties `packer` into a new payload. The caller frees the result. */
GBytes *nt_payload_make(NtPacker *packer, gint64 received_ms);

/* Starts `unpacker` on an untrusted payload. Keep the returned bytes while the records are used.
 * The caller frees the result. */
GBytes *nt_payload_open(NtSlice payload, NtUnpacker *unpacker, GError **error);
