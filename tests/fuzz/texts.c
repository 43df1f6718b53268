/* Serial lists, rosters, serials and texts. A normal form must be its own normal form. */
#include "support/fuzz.h"

#include "lib/note/normal.h"
#include "lib/read/list/serial_list.h"
#include "tools/cli/roster_file.h"

/* The modes below these are those of NtText. */
enum {
    SERIAL = NT_TEXTS,
    ROSTER,
    LIST,
};

static void check_text(NtText field, NtSlice raw)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) second_scratch = g_string_new(NULL);
    NtSlice normal, again;
    gboolean passes = nt_text_is_normal(field, raw);
    g_assert_true(!passes || g_utf8_validate_len((const char *)raw.data, raw.len, NULL));
    if (!nt_text_normalise(field, raw, scratch, &normal, NULL))
        return;
    g_assert_true(nt_text_is_normal(field, normal));
    g_assert_true(nt_text_normalise(field, normal, second_scratch, &again, NULL));
    g_assert_true(nt_slice_equal(normal, again));
}

static void check_serial(NtSlice typed)
{
    NtSerial serial, again;
    char text[NT_SERIAL_TEXT_BYTES];
    g_autoptr(GError) error = NULL;
    if (!nt_serial_parse(typed, &serial, &error))
        return;
    g_assert_true(nt_serial_parse(nt_slice(text, nt_serial_format(&serial, text)), &again, NULL));
    g_assert_true(nt_serial_equal(&serial, &again));
}

static gboolean take_listed(const NtListed *listed, gpointer user_data G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    NtSlice text = listed->text;
    NtSelector selector;
    nt_listed_parse(listed, &selector, NULL);
    g_assert_cmpuint(text.len, <=, NT_TEXT_BYTES_MAX);
    g_assert_true(g_utf8_validate_len((const char *)text.data, text.len, NULL));
    g_assert_true(text.len == 0 || !memchr(text.data, '\n', text.len));
    check_serial(text);
    return TRUE;
}

void fuzz_one(NtSlice input)
{
    guint8 mode = fuzz_take_mode(&input);
    if (mode < NT_TEXTS) {
        check_text(mode, input);
    } else if (mode == SERIAL) {
        check_serial(input);
    } else {
        g_autoptr(GError) error = NULL;
        FILE *file = fuzz_open(input);
        g_autoptr(json_t) roster = nt_roster_new();
        gboolean read = mode == ROSTER ? nt_roster_read(roster, file, "roster", NULL, &error)
                                       : nt_read_serial_list(file, "list", &(NtReadOptions){0},
                                                             take_listed, NULL, &error);
        g_assert_true(read == !error);
        fclose(file);
    }
}

static gboolean seed_fields(const NtRecord *record, gpointer list, GError **error G_GNUC_UNUSED)
{
    char serial[NT_SERIAL_TEXT_BYTES];
    fuzz_seed(SERIAL, nt_slice(serial, nt_serial_format(&record->serial, serial)));
    g_string_append_printf(list, "%s\n", serial);
    for (NtText field = 0; field < NT_TEXTS; field++)
        fuzz_seed(field, record->text[field]);
    return TRUE;
}

void fuzz_make_seeds(void)
{
    g_autoptr(GString) list = g_string_new(NULL);
    fuzz_sample_records(seed_fields, list);
    fuzz_seed(LIST, nt_slice_of_buffer(list));
    for (guint i = 0; i < fuzz_samples()->len; i++)
        fuzz_seed(LIST, nt_slice_of_bytes(fuzz_samples()->pdata[i]));
    fuzz_seed(ROSTER,
              nt_slice_of_text("branch,latitude,longitude,device,kind,agent,user,role\n"
                               "North,31.23,121.47,ATM-1,atm,north,,\n,,,,,,li.wei,auditor\n"));
    fuzz_seed(SERIAL, nt_slice_of_text("Фж １２-34_6"));
    fuzz_seed(NT_TEXT_BRANCH, nt_slice_of_text("\u3000Zu\u0308rich\t支行\u00a0"));
}
