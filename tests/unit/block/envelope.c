#include "lib/block/receipt.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

Test(envelope, no_changed_byte_goes_unnoticed)
{
    NtSigningKey key, other;
    nt_signing_key_generate(&key);
    nt_signing_key_generate(&other);
    NtEnvelope sent = {.kind = NT_ENVELOPE_BLOCK, .agent = "atm-1", .stream = {{9}}, .number = 7};
    sent.content = nt_slice_of_text("payload");
    g_autoptr(GByteArray) sealed = g_bytes_unref_to_array(nt_envelope_seal(&sent, &key));
    NtSlice bytes = nt_slice(sealed->data, sealed->len);

    NtEnvelope got;
    assert_ok(nt_envelope_open(bytes, NT_ENVELOPE_BLOCK, &got, &error));
    cr_assert(nt_envelope_signed_by(&got, &key.public_key));
    cr_assert_not(nt_envelope_signed_by(&got, &other.public_key));
    cr_assert(got.number == 7 && got.stream.bytes[0] == 9 && g_str_equal(got.agent, "atm-1"));
    cr_assert(nt_slice_equal(got.content, sent.content));
    assert_fails_with(nt_envelope_open(bytes, NT_ENVELOPE_REPORT, &got, &error), "kind");

    for (guint at = 0; at < sealed->len; at++) {
        cr_assert_not(nt_envelope_open(nt_slice(sealed->data, at), NT_ENVELOPE_BLOCK, &got, NULL));
        sealed->data[at] ^= 1;
        cr_assert_not(nt_envelope_open(bytes, NT_ENVELOPE_BLOCK, &got, NULL) &&
                      nt_envelope_signed_by(&got, &key.public_key));
        sealed->data[at] ^= 1;
    }
}

Test(report, is_unique_and_reads_back)
{
    g_autoptr(NtReport) sent = nt_report_new(), got = NULL;
    sent->from = 12;
    sent->has_heartbeat = TRUE;
    sent->heartbeat.highest = 40;
    NtDeviceProgress progress = {g_strdup("点钞机"), 99};
    g_array_append_val(sent->heartbeat.devices, progress);
    g_autoptr(GBytes) once = nt_report_encode(sent), again = nt_report_encode(sent);
    cr_assert_not(g_bytes_equal(once, again));

    assert_ok(got = nt_report_decode(nt_slice_of_bytes(once), &error));
    cr_assert(got->from == 12 && got->heartbeat.highest == 40);
    cr_assert_str_eq(g_array_index(got->heartbeat.devices, NtDeviceProgress, 0).device, "点钞机");
}

Test(receipt, a_malformed_reason_does_not_pass_for_stored)
{
    g_autofree char *zeros = g_strnfill(2 * NT_DIGEST_BYTES, '0');
    g_autofree char *text =
        g_strdup_printf("{\"report\":\"%s\",\"blocks\":[[1,\"%s\",5]]}", zeros, zeros);
    assert_fails_with(nt_receipt_decode(nt_slice_of_text(text), &error), "malformed");
}
