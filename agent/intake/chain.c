#include "agent/intake/chain.h"

#include <xxhash.h>

struct NtChain {
    XXH3_state_t *state;
    GString *fields;
};

NtChain *nt_chain_new(void)
{
    NtChain *chain = g_new(NtChain, 1);
    *chain = (NtChain){XXH3_createState(), g_string_new(NULL)};
    nt_chain_reset(chain);
    return chain;
}

void nt_chain_free(NtChain *chain)
{
    XXH3_freeState(chain->state);
    g_string_free(chain->fields, TRUE);
    g_free(chain);
}

void nt_chain_reset(NtChain *chain)
{
    XXH3_128bits_reset(chain->state);
}

/* More than the record's identity goes in, so that a fuller copy of a file is sent too. */
void nt_chain_add(NtChain *chain, const NtRecord *record)
{
    struct {
        NtSerial serial;
        gint64 time_ms;
        guint32 ordinal, image_len;
        gint16 offset_minutes;
        guint16 supplied;
        guint8 event, verdict, outcome, image_format;
        guint8 text_len[NT_TEXTS];
        guint32 vendor_len;
    } fixed = {
        record->serial,
        record->time_ms,
        record->ordinal,
        (guint32)record->image.len,
        record->offset_minutes,
        record->supplied,
        record->event,
        record->verdict,
        record->outcome,
        record->image_format,
        {0},
        (guint32)record->vendor.len,
    };
    G_STATIC_ASSERT(sizeof fixed == 44 + NT_TEXTS); /* no padding */

    GString *fields = g_string_truncate(chain->fields, 0);
    for (guint text = 0; text < NT_TEXTS; text++)
        fixed.text_len[text] = (guint8)record->text[text].len;
    nt_put(fields, &fixed, sizeof fixed);
    for (guint text = 0; text < NT_TEXTS; text++)
        nt_put_slice(fields, record->text[text]);
    nt_put_slice(fields, record->vendor);
    XXH3_128bits_update(chain->state, fields->str, fields->len);
    if (record->image.len)
        XXH3_128bits_update(chain->state, record->image.data, record->image.len);
}

NtContentHash nt_chain_hash(const NtChain *chain)
{
    XXH128_hash_t value = XXH3_128bits_digest(chain->state);
    NtContentHash hash;
    nt_store_be(hash.bytes, value.high64, 8);
    nt_store_be(hash.bytes + 8, value.low64, 8);
    return hash;
}
