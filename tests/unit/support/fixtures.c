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
