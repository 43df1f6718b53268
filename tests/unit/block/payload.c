#include "lib/block/payload.h"
#include "lib/base/crypto.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

Test(payload, gives_back_every_field)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    g_autoptr(NtPacker) packer = nt_packer_new();
    for (guint round = 0; round < 3; round++) {
        NtRecord records[300];
        for (guint i = 0; i < G_N_ELEMENTS(records); i++) {
            records[i] = i % 3 == 2 ? records[i - 1] : fixture_random_record(rng);
            nt_packer_add(packer, &records[i]);
        }
        g_autoptr(GBytes) payload = nt_payload_make(packer, 77), packed = NULL;
        NtUnpacker unpacker;
        assert_ok(packed = nt_payload_open(nt_slice_of_bytes(payload), &unpacker, &error));
        for (guint i = 0; i < G_N_ELEMENTS(records); i++) {
            assert_ok(nt_unpacker_next(&unpacker, &error) == NT_UNPACKED_RECORD);
            g_autofree char *got = fixture_describe(&unpacker.record);
            g_autofree char *expected = fixture_describe(&records[i]);
            cr_assert_str_eq(got, expected);
            cr_assert(nt_slice_equal(unpacker.record.image, records[i].image));
            cr_assert(nt_slice_equal(unpacker.record.vendor, records[i].vendor));
            cr_assert_eq(unpacker.record.received_ms, 77);
        }
        cr_assert_eq(nt_unpacker_next(&unpacker, NULL), NT_UNPACKED_END);
    }
}

Test(payload, the_packed_form_is_frozen)
{
    g_autoptr(NtPacker) packer = nt_packer_new();
    NtRecord first = fixture_record("AB1", "D", 1000), second = fixture_record("AB2", "D", 1000);
    second.verdict = NT_VERDICT_SUSPECT;
    nt_packer_add(packer, &first);
    nt_packer_add(packer, &second);
    g_autoptr(GString) packed = g_string_new(NULL);
    nt_packer_finish(packer, packed, packed);
    g_autofree char *hex = nt_hex(packed->str, packed->len);
    cr_assert_str_eq(hex, "02"
                          "0ae10301e0020002000000"
                          "02d00f"
                          "06034142312132"
                          "0a014403434e5903313030");
}

Test(payload, a_bad_record_spoils_only_itself)
{
    g_autoptr(NtPacker) packer = nt_packer_new();
    NtRecord good = fixture_record("AB1", "D", 1000), leaky = good;
    leaky.text[NT_TEXT_ACCOUNT] = nt_slice_of_text("6222021234567890");
    nt_packer_add(packer, &leaky);
    nt_packer_add(packer, &leaky);
    nt_packer_add(packer, &good);
    g_autoptr(GString) packed = g_string_new(NULL);
    nt_packer_finish(packer, packed, packed);

    NtUnpacker unpacker;
    nt_unpacker_init(&unpacker, nt_slice_of_buffer(packed), 0);
    assert_fails_with(nt_unpacker_next(&unpacker, &error) != NT_UNPACKED_BAD_RECORD, "account");
    cr_assert_eq(nt_unpacker_next(&unpacker, NULL), NT_UNPACKED_BAD_RECORD);
    cr_assert_eq(nt_unpacker_next(&unpacker, NULL), NT_UNPACKED_RECORD);
    cr_assert(unpacker.texts_changed & 1 << NT_TEXT_DEVICE);
}

Test(payload, every_truncation_is_seen_as_damage)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(2);
    g_autoptr(NtPacker) packer = nt_packer_new();
    for (guint i = 0; i < 5; i++) {
        NtRecord record = fixture_random_record(rng);
        nt_packer_add(packer, &record);
    }
    g_autoptr(GString) packed = g_string_new(NULL);
    nt_packer_finish(packer, packed, packed);
    for (gsize len = 0; len < packed->len; len++) {
        NtUnpacker unpacker;
        nt_unpacker_init(&unpacker, nt_slice(packed->str, len), 0);
        NtUnpacked result;
        while ((result = nt_unpacker_next(&unpacker, NULL)) == NT_UNPACKED_RECORD)
            continue;
        cr_assert_eq(result, NT_UNPACKED_DAMAGED);
    }
}

Test(payload, past_a_limit_is_refused)
{
    static const guint8 image[NT_IMAGE_BYTES_MAX];
    g_autoptr(NtPacker) packer = nt_packer_new();
    NtRecord record = fixture_record("AB1", "D", 1000);
    NtUnpacker unpacker;
    for (guint i = 0; i <= NT_PAYLOAD_RECORDS_MAX; i++)
        nt_packer_add(packer, &record);
    g_autoptr(GBytes) many = nt_payload_make(packer, 0);
    assert_fails_with(nt_payload_open(nt_slice_of_bytes(many), &unpacker, &error), "records");

    record.image = nt_slice(image, sizeof image);
    while (nt_packer_bytes(packer) <= NT_PAYLOAD_UNPACKED_BYTES_MAX)
        nt_packer_add(packer, &record);
    g_autoptr(GBytes) bomb = nt_payload_make(packer, 0);
    assert_fails_with(nt_payload_open(nt_slice_of_bytes(bomb), &unpacker, &error), "limit");
}
