#include "lib/note/normal.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

static void assert_normal(NtText field, const char *raw, const char *expected)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    NtSlice out;
    assert_ok(nt_text_normalise(field, nt_slice_of_text(raw), scratch, &out, &error));
    g_autofree char *text = nt_slice_dup(out);
    cr_assert_str_eq(text, expected);
    cr_assert(nt_text_is_normal(field, out));
    if (!g_str_equal(raw, expected))
        assert_normal(field, expected, expected);
}

Test(normal, spellings_of_one_value_agree)
{
    assert_normal(NT_TEXT_VALUE, " 0100.00 ", "100");
    assert_normal(NT_TEXT_VALUE, "00.50", "0.5");
    assert_normal(NT_TEXT_VALUE, "0.0", "0");
    assert_normal(NT_TEXT_VALUE, "１００", "100");
    assert_normal(NT_TEXT_CURRENCY, "cny", "CNY");
    assert_normal(NT_TEXT_BRANCH, "　浦东\t支行\r\n", "浦东 支行");
    assert_normal(NT_TEXT_OPERATOR, "Jose\xCC\x81", "José");
}

Test(normal, an_account_keeps_only_its_last_four_digits)
{
    assert_normal(NT_TEXT_ACCOUNT, "6222 0212 3456 7890 123", "****0123");
    assert_normal(NT_TEXT_ACCOUNT, "6.22202E+18", "****");
    assert_normal(NT_TEXT_ACCOUNT, " ", "");
    cr_assert_not(nt_text_is_normal(NT_TEXT_ACCOUNT, nt_slice_of_text("****12345")));
}

Test(normal, a_value_must_be_a_number)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    NtSlice out;
    assert_fails_with(
        nt_text_normalise(NT_TEXT_VALUE, nt_slice_of_text("1e2"), scratch, &out, &error), "number");
}

static gboolean are_identical(const NtRecord *a, const NtRecord *b)
{
    NtFingerprint left = nt_record_fingerprint(a), right = nt_record_fingerprint(b);
    return left.low == right.low && left.high == right.high;
}

Test(normal, identity_leaves_out_what_the_record_did_not_say)
{
    NtRecord plain = fixture_record("AB12345678", "ATM", 1000), named = plain;
    named.event = NT_EVENT_WITHDRAWAL;
    named.text[NT_TEXT_BRANCH] = nt_slice_of_text("East");
    named.offset_minutes = 0;
    named.received_ms = 5;
    cr_assert_not(are_identical(&plain, &named));
    named.supplied = NT_SUPPLIED_EVENT | 1 << NT_TEXT_BRANCH;
    cr_assert(are_identical(&plain, &named));
}
