#include "agent/redact.h"

#include <criterion/criterion.h>

Test(redact, card_numbers_are_masked_and_times_are_not)
{
    const char *const cases[][2] = {
        {"a_6222021234567890123.FSN", "a_***************0123.FSN"},
        {"6222 0212 3456 7890", "**** **** **** 7890"},
        {"20150429102714484-TE0001.FSN", "20150429102714484-TE0001.FSN"},
        {"20150429102714_622202123456", "20150429102714_********3456"},
        {"2021-02-24 13:13\nF5F8385368", "2021-02-24 13:13 F5F8385368"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *redacted = nt_redact(cases[i][0]);
        cr_assert_str_eq(redacted, cases[i][1]);
    }
}
