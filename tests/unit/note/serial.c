#include "lib/note/lookalike.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

static void assert_reads_as(const char *typed, const char *expected)
{
    NtSerial serial = fixture_serial(typed);
    char text[NT_SERIAL_TEXT_BYTES];
    nt_serial_format(&serial, text);
    cr_assert_str_eq(text, expected);
}

Test(serial, is_read_as_people_type_it)
{
    assert_reads_as(" f5f8 385-368\t", "F5F8385368");
    assert_reads_as("Ｆ５Ｆ８　３８５３６８", "F5F8385368");
    assert_reads_as("___5150633", "???5150633");
    assert_reads_as("B12345678★", "B12345678*");
    assert_reads_as("аЁ 1234567", "аЁ1234567");
}

Test(serial, that_is_malformed_is_refused_with_the_cause)
{
    NtSerial serial;
    assert_fails_with(nt_serial_parse(nt_slice_of_text(" - "), &serial, &error), "empty");
    assert_fails_with(nt_serial_parse(nt_slice_of_text("1.23E+09"), &serial, &error), "\".\"");
    assert_fails_with(nt_serial_parse(nt_slice_of_text("0123456789ABCDEF"), &serial, &error), "15");
    assert_fails_with(nt_serial_parse(nt_slice("AB\0001", 4), &serial, &error), "UTF-8");
    assert_fails_with(nt_serial_parse(nt_slice_of_text("AB\033"), &serial, &error), "U+001B");
}

Test(serial, has_a_masking_for_each_choice_of_up_to_three_places)
{
    NtSerial serial = fixture_serial("X2H5150633");
    g_autoptr(GArray) maskings = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    nt_serial_add_maskings(&serial, maskings);
    cr_assert_eq(maskings->len, 10 + 45 + 120);
}

Test(serial, misreads_are_likely_only_between_similar_shapes)
{
    NtSerial serial = fixture_serial("AB10000008");
    NtSerial similar = fixture_serial("AB1O000008"), unlike = fixture_serial("AB14000008");
    cr_assert(nt_serial_likely_misread(&serial, &similar));
    cr_assert_not(nt_serial_likely_misread(&serial, &unlike));
}
