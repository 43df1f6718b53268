/* The files here are laid out by hand, so that the reader is not checked by our own writer. */
#include "harness.h"

#include "lib/read/fsn.h"

TestSuite(fsn, .timeout = 60);

#define TIME "2021-02-24T13:13:00+08:00"
#define SAMPLES NT_SOURCE_DIR "/../shared/samples"

typedef struct {
    guint head, image_flag, record, serial_at;
} Layout;

static const Layout plain_2013 = {32, 0x2D, 100, 26};

static void put_units(char *out, const char *text)
{
    for (; *text; text++, out += 2)
        *out = *text;
}

static GString *make_file(Layout layout, guint records)
{
    GString *file = g_string_set_size(g_string_new(NULL), layout.head + records * layout.record);
    guint8 *head = memset(file->str, 0, file->len);
    put_units(file->str, "\x14\x0A\x07\x1A");
    head[10] = layout.head == 32 ? 1 : 2;
    head[12] = layout.image_flag;
    put_units(file->str + 14, "SNo");
    nt_fsn_store(head + (layout.head == 32 ? 20 : 22), records, 4);
    put_units(file->str + layout.head - 6, "\1\2\3");
    if (layout.head != 32)
        put_units(file->str + 42, "M1");
    for (guint i = 0; i < records; i++) {
        char *record = file->str + layout.head + i * layout.record, serial[16];
        static const guint8 start[] = {0x58, 0x52, 0xA0, 0x69, 1, 0,
                                       0x55, 0x55, 0x15, 0x55, 5, 0x80};
        memcpy(record, start, sizeof start);
        put_units(record + 12, "CNY");
        record[20] = 3;
        record[22] = 100;
        record[layout.serial_at - 2] = 12;
        g_snprintf(serial, sizeof serial, "AB%08u  ", i);
        put_units(record + layout.serial_at, serial);
        if (layout.serial_at == 26)
            put_units(record + 50, "M1");
        if (layout.record > 100 && i % 2)
            memset(record + 200, 0x3C, 400);
    }
    return file;
}

Test(fsn, every_variant_gives_the_records_of_the_same_table)
{
    static const Layout layouts[] = {
        {32, 0x2D, 100, 26},   {32, 0x2E, 1644, 26},  {32, 0x2E, 1749, 26},  {32, 0x2E, 2156, 26},
        {32, 0x2D, 1644, 26},  {350, 0x2D, 88, 32},   {350, 0x2E, 1632, 32}, {350, 0x2D, 84, 28},
        {350, 0x2E, 1628, 28}, {350, 0x2E, 1644, 26},
    };
    static const guint counts[] = {0, 1, 2, 411};
    for (gsize c = 0; c < G_N_ELEMENTS(counts); c++) {
        g_autoptr(GString) table =
            g_string_new("serial,time,verdict,device,currency,value,edition\n");
        for (guint i = 0; i < counts[c]; i++)
            g_string_append_printf(table, "AB%08u," TIME ",genuine,M1,cny,100.00,2015\n", i);
        g_auto(Result) expected = read_text(table->str);
        cr_assert_eq(expected.summary.records, counts[c]);
        for (gsize i = 0; i < 2 * G_N_ELEMENTS(layouts); i++) {
            g_autoptr(GString) file = make_file(layouts[i / 2], counts[c]);
            g_auto(Result) result =
                read_bytes(nt_slice_of_buffer(file), (Setting){.through_pipe = i % 2});
            cr_expect(!result.error && !result.summary.problems &&
                          g_string_equal(result.records, expected.records),
                      "layout %zu, %u records", i / 2, counts[c]);
        }
    }
}

static gboolean write_again(const NtRecord *record, gpointer out, GError **error G_GNUC_UNUSED)
{
    GString *file = out;
    nt_fsn_write_record(file, record->vendor.data[0], file->str[12] == NT_FSN_WITH_IMAGES, record);
    return TRUE;
}

/* Reads a 2013 file, which must come out of the writer byte for byte. */
static Result read_and_rewrite(NtSlice file, const char *zone)
{
    g_autoptr(GString) copy = g_string_new_len((const char *)file.data, MIN(file.len, 32));
    Result result =
        read_bytes(file, (Setting){.zone = zone, .also = write_again, .user_data = copy});
    cr_assert(!result.error && !result.summary.problems, "%s", result.problems->str);
    cr_assert(nt_slice_equal(file, nt_slice_of_buffer(copy)));
    return result;
}

Test(fsn, odd_fields_take_their_normal_form_and_can_be_written_again)
{
    static const struct {
        guint at, len;
        const char *bytes, *expected;
    } cases[] = {
        {26, 10, "_\0*\0\0\0#\0a\0", "????A00000 "},
        {26, 24, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", "???????????? "},
        {12, 16, "U\0S\0D\0\0\0\3\0\1\0\12\0*\0",
         "*B00000000 " TIME " genuine device=M1 currency=USD value=1\n"},
        {0, 2, "\0\0", " unknown "},
        {4, 1, "\0", " suspect "},
        {4, 1, "\3", " unfit "},
        {4, 1, "\7", "+08:00 device"},
        {20, 4, "\x0F\x27\0\0", "value=0\n"},
        {50, 4, "MA1B", "device=M1 "},
        {50, 4, " \0\0\0", "device=agent "},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) file = make_file(plain_2013, 1);
        memcpy(file->str + 32 + cases[i].at, cases[i].bytes, cases[i].len);
        g_auto(Result) result = read_and_rewrite(nt_slice_of_buffer(file), NULL);
        assert_contains(result.records->str, cases[i].expected);
    }
}

Test(fsn, a_time_in_a_clock_change_keeps_the_earlier_offset)
{
    g_autoptr(GString) file = make_file(plain_2013, 2);
    guint64 half_past_two = (guint64)(2 << 11 | 30 << 5) << 16;
    nt_fsn_store((guint8 *)file->str + 32, half_past_two | 41 << 9 | 3 << 5 | 28, 4);
    nt_fsn_store((guint8 *)file->str + 132, half_past_two | 41 << 9 | 10 << 5 | 31, 4);
    g_auto(Result) result = read_and_rewrite(nt_slice_of_buffer(file), "Europe/Berlin");
    assert_contains(result.records->str, "2021-03-28T02:30:00+01:00");
    assert_contains(result.records->str, "2021-10-31T02:30:00+02:00");
}

static gboolean count_images(const NtRecord *record, gpointer count, GError **error G_GNUC_UNUSED)
{
    *(guint *)count += record->image.len == NT_FSN_IMAGE_BYTES;
    return TRUE;
}

Test(fsn, blank_images_are_dropped_and_others_outlast_the_temporary_file)
{
    g_autoptr(GString) file = make_file((Layout){32, 0x2E, 1644, 26}, 1000);
    guint images = 0;
    g_auto(Result) result =
        read_bytes(nt_slice_of_buffer(file),
                   (Setting){.distinct_in_memory = 10, .also = count_images, .user_data = &images});
    cr_assert_eq(images, 500);
}

Test(fsn, a_file_cut_anywhere_keeps_its_whole_records)
{
    static const Layout layouts[] = {{32, 0x2E, 1644, 26}, {350, 0x2D, 88, 32}};
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(layouts); i++) {
        Layout layout = layouts[i / 2];
        gboolean growing = i % 2;
        g_autoptr(GString) file = make_file(layout, 4);
        for (gsize len = 1; len < file->len; len += len < 750 ? 1 : 37) {
            g_auto(Result) result =
                read_bytes(nt_slice(file->str, len), (Setting){.may_grow = growing});
            gboolean has_head = len >= layout.head;
            cr_assert_eq(result.summary.records, has_head ? (len - layout.head) / layout.record : 0,
                         "%zu bytes", len);
            cr_assert_eq(result.summary.unfinished, growing);
            cr_assert_eq(result.summary.problems, has_head && !growing);
            cr_assert_eq(result.error != NULL, !has_head && !growing);
        }
    }
}

Test(fsn, damage_and_a_stale_count_are_named)
{
    g_autoptr(GString) file = make_file(plain_2013, 5);
    memset(file->str + 132, 0xFF, 100);
    file->str[20] = 4;
    g_auto(Result) result = read_bytes(nt_slice_of_buffer(file), (Setting){0});
    cr_assert_eq(result.summary.records, 4);
    assert_contains(result.problems->str, "in: record 2: the record is damaged");
    assert_contains(result.problems->str, "counts 4 records, but the file has 5");
}

Test(fsn, unknown_variants_are_refused)
{
    static const Layout layouts[] = {
        {32, 0x2F, 1644, 26}, {32, 0x2E, 1700, 26}, {32, 0x2D, 120, 26}};
    for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autoptr(GString) file = make_file(layouts[i], 20);
        g_auto(Result) result = read_bytes(nt_slice_of_buffer(file), (Setting){0});
        cr_assert_not_null(result.error, "layout %zu", i);
        assert_contains(result.error->message, "unknown FSN variant");
    }
}

/* Columns: file, record, local time, machine, serial, currency, value, edition code, flag. */
static void expect_sample_record(char **cell, const char *line)
{
    gboolean dated = !g_str_has_prefix(cell[2], "1980-00");
    g_autofree char *expected =
        g_strdup_printf("%s %s%s %s device=%s currency=%s value=%s edition=%s", cell[4],
                        dated ? g_strdelimit(cell[2], " ", 'T') : "unknown", dated ? "+08:00" : "",
                        cell[8][0] == '1' ? "genuine" : "suspect", cell[3], cell[5], cell[6],
                        cell[7][0] == '3' ? "2015" : "2005");
    cr_assert(g_str_has_prefix(line, expected), "%s is not %s", line, expected);
}

Test(fsn, real_machines_files_read_as_expected_and_write_back)
{
    g_autofree char *table = NULL;
    if (!g_file_get_contents(SAMPLES "/expected.csv", &table, NULL, NULL))
        cr_skip_test("no sample files in " SAMPLES);
    g_auto(GStrv) rows = g_strsplit(g_strchomp(table), "\n", -1);
    for (char **row = rows + 1; *row;) {
        g_autofree char *path = g_strdup_printf(SAMPLES "/fsn/%.*s", (int)strcspn(*row, ","), *row);
        g_autofree char *bytes = NULL;
        gsize len;
        cr_assert(g_file_get_contents(path, &bytes, &len, NULL));
        g_auto(Result) result = read_and_rewrite(nt_slice(bytes, len), NULL);
        g_auto(GStrv) lines = g_strsplit(result.records->str, "\n", -1);
        cr_assert_gt(result.summary.records, 0);
        for (guint64 i = 0; i < result.summary.records; i++, row++) {
            cr_assert_not_null(*row);
            g_auto(GStrv) cells = g_strsplit(*row, ",", -1);
            expect_sample_record(cells, lines[i]);
        }
    }
}
