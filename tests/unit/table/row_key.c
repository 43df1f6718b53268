#include "lib/table/row_key.h"
#include "lib/base/crypto.h"
#include "lib/table/journal_key.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

static void assert_hex(const void *bytes, gsize len, const char *expected)
{
    g_autofree char *hex = nt_hex(bytes, len);
    cr_assert_str_eq(hex, expected);
}

static void assert_row(NtKeyScheme scheme, const char *text, const char *expected)
{
    NtSerial serial = fixture_serial(text);
    NtNoteRow row = nt_note_row(scheme, &serial);
    assert_hex(&row, sizeof row, expected);
}

Test(row_key, is_frozen)
{
    assert_row(NT_KEYS_SALTED, "F5F8385368", "70463546383338353336380000000000");
    assert_row(NT_KEYS_REVERSED, "F5F8385368", "38363335383338463546000000000000");
    assert_row(NT_KEYS_REVERSED, "MB12345678C", "3837363534333231424d430000000001");
    NtJournalRow place = nt_journal_place(2, 0x100);
    assert_hex(&place, NT_JOURNAL_PLACE_BYTES, "3a000000027ffffeff");
    NtIndexRow index = nt_index_row(NT_TEXT_TRANSACTION, nt_slice_of_text("T1"));
    assert_hex(&index, sizeof index, "bf51fdbd8045df770500000000000000");
}

Test(row_key, gives_its_serial_back)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(5);
    for (guint i = 0; i < 20000; i++) {
        NtSerial serial = {.len = (guint8)g_rand_int_range(rng, 1, NT_SERIAL_MAX + 1)};
        for (guint at = 0; at < serial.len; at++)
            serial.chars[at] = (guint8) "09AZ*?\xFF"[g_rand_int_range(rng, 0, 7)];
        NtNoteRow row = nt_note_row(i % 2, &serial);
        NtSerial back = nt_note_row_serial(i % 2, row.bytes);
        cr_assert(nt_serial_equal(&serial, &back));
    }
}
