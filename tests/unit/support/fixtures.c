#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>

char *fixture_folder_new(void)
{
    char *path;
    assert_ok(path = g_dir_make_tmp("notetrail-test-XXXXXX", &error));
    return path;
}

void fixture_folder_free(char *path)
{
    g_autoptr(GDir) folder =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        fixture_folder_free(g_build_filename(path, name, NULL));
    g_remove(path);
    g_free(path);
}

NtSerial fixture_serial(const char *text)
{
    NtSerial serial;
    assert_ok(nt_serial_parse(nt_slice_of_text(text), &serial, &error));
    return serial;
}

NtRecord fixture_record(const char *serial, const char *device, gint64 time_ms)
{
    NtRecord record = {.serial = fixture_serial(serial), .time_ms = time_ms, .offset_minutes = 480};
    record.text[NT_TEXT_DEVICE] = nt_slice_of_text(device);
    record.text[NT_TEXT_CURRENCY] = nt_slice_of_text("CNY");
    record.text[NT_TEXT_VALUE] = nt_slice_of_text("100");
    return record;
}

static const char *pick(GRand *rng, const char *const *choices)
{
    return choices[g_rand_int_range(rng, 0, (gint)g_strv_length((char **)choices))];
}

NtRecord fixture_random_record(GRand *rng)
{
    static const char *const serials[] = {"AB12345678", "AB12345679", "AB1234567", "B12345678*",
                                          "аБ1234567",  "AB12?4567?", "ABC",       NULL};
    static const char *const words[] = {"", "", "A", "浦东", "B,\"x\"", NULL};
    static const char *const numbers[] = {"", "100", "0.5", NULL};
    static const char *const accounts[] = {"", "****1234", NULL};
    static const guint8 bytes[2000] = {1, 2, 3};

    gint64 time_ms = g_rand_int_range(rng, 0, 10) ? g_rand_int(rng) : NT_TIME_UNKNOWN;
    NtRecord record = fixture_record(pick(rng, serials), pick(rng, words + 2), time_ms);
    record.offset_minutes = (gint16)g_rand_int_range(rng, -720, 720);
    record.event = (guint8)g_rand_int_range(rng, 0, NT_EVENT_STATUS);
    record.verdict = (guint8)g_rand_int_range(rng, 0, NT_VERDICTS);
    record.outcome = (guint8)g_rand_int_range(rng, 0, NT_OUTCOMES);
    record.ordinal = g_rand_boolean(rng) ? 0 : g_rand_int(rng);
    record.supplied = g_rand_int(rng) & NT_SUPPLIABLE;
    for (NtText field = NT_TEXT_CURRENCY; field < NT_TEXTS; field++) {
        gboolean is_number = field == NT_TEXT_VALUE || field == NT_TEXT_AMOUNT;
        record.text[field] = nt_slice_of_text(pick(rng, is_number                  ? numbers
                                                        : field == NT_TEXT_ACCOUNT ? accounts
                                                                                   : words));
        if (record.text[field].len == 0)
            record.supplied &= ~(1U << field);
    }
    record.vendor = nt_slice(bytes, (gsize)g_rand_int_range(rng, 0, 3));
    if (g_rand_boolean(rng)) {
        record.image_format = NT_IMAGE_PNG;
        record.image = nt_slice(bytes, (gsize)g_rand_int_range(rng, 1, sizeof bytes));
    }
    return record;
}

char *fixture_describe(const NtRecord *record)
{
    char serial[NT_SERIAL_TEXT_BYTES];
    nt_serial_format(&record->serial, serial);
    GString *text = g_string_new(serial);
    g_string_append_printf(text, " %" G_GINT64_FORMAT " %d %u %u %u %x #%u", record->time_ms,
                           record->offset_minutes, record->event, record->verdict, record->outcome,
                           record->supplied, record->ordinal);
    for (NtText field = 0; field < NT_TEXTS; field++)
        g_string_append_printf(text, "|%.*s", NT_SLICE_ARGS(record->text[field]));
    return g_string_free(text, FALSE);
}
