/* Envelopes, payloads and packed records. Each layer is also fed directly, since few mutations
 * survive zstd. */
#include "support/fuzz.h"

#include "lib/block/envelope.h"
#include "lib/block/payload.h"

enum {
    ENVELOPE,
    PAYLOAD,
    RECORDS,
    RECORDS_WITHOUT_IMAGES,
    MODES,
};

static NtSigningKey key;

static void check_records(NtUnpacker *unpacker, gboolean with_images)
{
    for (;;) {
        g_autoptr(GError) error = NULL;
        NtUnpacked result = nt_unpacker_next(unpacker, &error);
        g_assert_true(!error == (result == NT_UNPACKED_RECORD || result == NT_UNPACKED_END));
        if (result == NT_UNPACKED_END || result == NT_UNPACKED_DAMAGED)
            return;
        if (result == NT_UNPACKED_RECORD && with_images) {
            fuzz_require_sound(&unpacker->record);
            fuzz_require_packable(&unpacker->record);
        }
    }
}

static void check_payload(NtSlice payload)
{
    NtUnpacker unpacker;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) packed = nt_payload_open(payload, &unpacker, &error);
    g_assert_true(!packed != !error);
    if (packed)
        check_records(&unpacker, TRUE);
}

static void check_envelope(NtSlice sealed)
{
    NtEnvelope envelope, again;
    g_autoptr(GError) error = NULL;
    if (!nt_envelope_open(sealed, NT_ENVELOPE_BLOCK, &envelope, &error))
        return;
    g_assert_true(nt_agent_name_check(envelope.agent, NULL));
    /* The seeds were signed by another run's key, or by none. */
    g_assert_false(nt_envelope_signed_by(&envelope, &key.public_key));
    g_autoptr(GBytes) resealed = nt_envelope_seal(&envelope, &key);
    g_assert_true(nt_envelope_open(nt_slice_of_bytes(resealed), NT_ENVELOPE_BLOCK, &again, NULL));
    g_assert_true(nt_envelope_signed_by(&again, &key.public_key));
    g_assert_true(again.number == envelope.number && g_str_equal(again.agent, envelope.agent));
    g_assert_true(nt_slice_equal(again.content, envelope.content));
    check_payload(envelope.content);
}

void fuzz_one(NtSlice input)
{
    static gboolean has_key;
    if (!has_key)
        nt_signing_key_generate(&key);
    has_key = TRUE;

    guint8 mode = fuzz_take_mode(&input) % MODES;
    NtUnpacker unpacker;
    if (mode == ENVELOPE) {
        check_envelope(input);
    } else if (mode == PAYLOAD) {
        check_payload(input);
    } else if (mode == RECORDS) {
        nt_unpacker_init(&unpacker, input, 0);
        check_records(&unpacker, TRUE);
    } else {
        nt_unpacker_init_split(&unpacker, input, NULL, 0);
        check_records(&unpacker, FALSE);
    }
}

void fuzz_make_seeds(void)
{
    NtSigningKey other_key;
    nt_signing_key_generate(&other_key);
    for (guint i = 0; i < fuzz_samples()->len; i++) {
        g_autoptr(NtPacker) packer = fuzz_pack(nt_slice_of_bytes(fuzz_samples()->pdata[i]));
        g_autoptr(GBytes) payload = nt_payload_make(packer, 1);
        NtEnvelope envelope = {.kind = NT_ENVELOPE_BLOCK,
                               .agent = "local",
                               .number = 1,
                               .content = nt_slice_of_bytes(payload)};
        g_autoptr(GBytes) sealed = nt_envelope_seal(&envelope, &other_key);
        NtUnpacker unpacker;
        g_autoptr(GBytes) packed = nt_payload_open(envelope.content, &unpacker, NULL);
        fuzz_seed(ENVELOPE, nt_slice_of_bytes(sealed));
        fuzz_seed(PAYLOAD, envelope.content);
        fuzz_seed(RECORDS, nt_slice_of_bytes(packed));
        fuzz_seed(RECORDS_WITHOUT_IMAGES, nt_slice_of_bytes(packed));
    }
}
