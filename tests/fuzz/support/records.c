#include "fuzz.h"

#include "lib/note/normal.h"

FILE *fuzz_open(NtSlice bytes)
{
    FILE *file = fmemopen((void *)bytes.data, bytes.len, "rb");
    g_assert_nonnull(file);
    return file;
}

typedef struct {
    NtRecordFunc take;
    gpointer user_data;
    guint64 records, problems;
} Reading;

static gboolean take_record(const NtRecord *record, gpointer user_data, GError **error)
{
    Reading *reading = user_data;
    reading->records++;
    fuzz_require_sound(record);
    return reading->take(record, reading->user_data, error);
}

static void take_problem(const char *message, gpointer user_data)
{
    ((Reading *)user_data)->problems++;
    g_assert_true(g_utf8_validate(message, -1, NULL));
}

gboolean fuzz_read_captures(NtSlice bytes, NtReadOptions options, NtRecordFunc take,
                            gpointer user_data)
{
    static GTimeZone *zone; /* one with clock changes */
    if (!zone)
        zone = nt_time_zone_load("Europe/Berlin", NULL);
    options.zone = zone;
    options.device = "agent";
    Reading reading = {.take = take, .user_data = user_data};
    const NtReadHandlers handlers = {take_record, take_problem, NULL, &reading};
    NtReadSummary summary;
    g_autoptr(GError) error = NULL;
    FILE *file = fuzz_open(bytes);
    gboolean read = nt_read_captures(file, "input", &options, &handlers, &summary, &error);
    fclose(file);
    g_assert_true(read == !error);
    g_assert_cmpuint(summary.records, ==, reading.records);
    g_assert_cmpuint(summary.problems, ==, reading.problems);
    return read;
}

void fuzz_sample_records(NtRecordFunc take, gpointer user_data)
{
    for (guint i = 0; i < fuzz_samples()->len; i++)
        g_assert_true(fuzz_read_captures(nt_slice_of_bytes(fuzz_samples()->pdata[i]),
                                         (NtReadOptions){0}, take, user_data));
}

static gboolean pack(const NtRecord *record, gpointer packer, GError **error G_GNUC_UNUSED)
{
    nt_packer_add(packer, record);
    return TRUE;
}

NtPacker *fuzz_pack(NtSlice sample)
{
    NtPacker *packer = nt_packer_new();
    g_assert_true(fuzz_read_captures(sample, (NtReadOptions){0}, pack, packer));
    return packer;
}

void fuzz_require_sound(const NtRecord *record)
{
    g_autoptr(GError) error = NULL;
    nt_record_check(record, &error);
    g_assert_no_error(error);
    for (NtText field = 0; field < NT_TEXTS; field++)
        g_assert_true(nt_text_is_normal(field, record->text[field]));
}

void fuzz_require_same_fields(const NtRecord *a, const NtRecord *b)
{
    g_assert_true(a->time_ms == b->time_ms && a->offset_minutes == b->offset_minutes);
    g_assert_true(a->event == b->event && a->verdict == b->verdict && a->outcome == b->outcome);
    g_assert_true(a->ordinal == b->ordinal && a->supplied == b->supplied);
    for (NtText field = 0; field < NT_TEXTS; field++)
        g_assert_true(nt_slice_equal(a->text[field], b->text[field]));
}

void fuzz_require_packable(const NtRecord *record)
{
    g_autoptr(NtPacker) packer = nt_packer_new();
    g_autoptr(GString) packed = g_string_new(NULL);
    nt_packer_add(packer, record);
    nt_packer_finish(packer, packed, packed);

    NtUnpacker unpacker;
    nt_unpacker_init(&unpacker, nt_slice_of_buffer(packed), 0);
    g_assert_cmpint(nt_unpacker_next(&unpacker, NULL), ==, NT_UNPACKED_RECORD);
    const NtRecord *copy = &unpacker.record;
    fuzz_require_same_fields(record, copy);
    g_assert_true(nt_serial_equal(&record->serial, &copy->serial));
    g_assert_true(nt_slice_equal(record->vendor, copy->vendor));
    g_assert_true(nt_slice_equal(record->image, copy->image));
    g_assert_cmpint(nt_unpacker_next(&unpacker, NULL), ==, NT_UNPACKED_END);
}
