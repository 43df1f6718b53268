/* A sighting's cell, and the page of names that its codes refer to. */
#include "support/fuzz.h"

#include "lib/table/note_cell.h"
#include "lib/table/registry.h"

/* The input is a page of names with its length, and then a cell. */
static NtSlice page;

static gboolean scan_page(NtStore *store G_GNUC_UNUSED, NtFamily family G_GNUC_UNUSED,
                          const NtScan *scan G_GNUC_UNUSED, NtCellFunc found, gpointer user_data,
                          GError **error G_GNUC_UNUSED)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_NAMES, NULL);
    nt_store_be(row.bytes + NT_REGISTRY_NAME_END, 1, 4);
    found(&(NtCell){.row = nt_slice(&row, sizeof row), .value = page}, user_data);
    return TRUE;
}

static gboolean read_cell(NtSlice names_page, NtSlice cell, NtRecordFunc take, gpointer user_data)
{
    static const NtStoreMethods methods = {.scan = scan_page};
    NtStore store = {&methods};
    NtNames *names = nt_names_new(&store);
    NtRecord record;
    NtSlice identity;
    page = names_page;
    gboolean read = nt_note_cell_take(cell, names, &record, &identity, NULL);
    if (read) {
        g_assert_true(identity.data == cell.data && identity.len < cell.len);
        take(&record, user_data, NULL);
    }
    nt_names_free(names);
    return read;
}

static void put_name(GString *out, NtNameKind kind, NtSlice text)
{
    nt_put_byte(out, kind);
    nt_put_sized(out, text);
}

static void write_cell(const NtRecord *record, GString *names_page, GString *cell)
{
    g_autoptr(GString) type = g_string_new(NULL);
    nt_note_type_put(type, record);
    put_name(names_page, NT_NAME_DEVICE, record->text[NT_TEXT_DEVICE]);
    put_name(names_page, NT_NAME_NOTE_TYPE, nt_slice_of_buffer(type));
    put_name(names_page, NT_NAME_BRANCH, record->text[NT_TEXT_BRANCH]);
    nt_note_cell_put(cell, record, &(NtCodes){1, 2, 3});
}

static gboolean compare(const NtRecord *copy, gpointer original, GError **error G_GNUC_UNUSED)
{
    NtRecord expected = *(NtRecord *)original;
    /* An empty text is not written, so neither is the mark that it was supplied. */
    for (NtText field = 0; field < NT_TEXTS; field++)
        if (!expected.text[field].len)
            expected.supplied &= ~(1U << field);
    fuzz_require_same_fields(copy, &expected);
    return TRUE;
}

static gboolean write_again(const NtRecord *record, gpointer user_data G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    char time[NT_TIME_TEXT_BYTES];
    nt_time_format(nt_record_time(record), record->offset_minutes, time);

    g_autoptr(GString) names_page = g_string_new(NULL);
    g_autoptr(GString) cell = g_string_new(NULL);
    write_cell(record, names_page, cell);
    g_assert_true(read_cell(nt_slice_of_buffer(names_page), nt_slice_of_buffer(cell), compare,
                            (gpointer)record));
    return TRUE;
}

void fuzz_one(NtSlice input)
{
    NtCursor in = nt_cursor(input);
    NtSlice names_page = nt_take(&in, nt_take_byte(&in));
    read_cell(names_page, nt_take(&in, in.left), write_again, NULL);
}

static gboolean seed_cell(const NtRecord *record, gpointer user_data G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    g_autoptr(GString) seed = g_string_new(NULL);
    g_autoptr(GString) cell = g_string_new(NULL);
    write_cell(record, seed, cell);
    guint8 page_bytes = (guint8)seed->len;
    nt_put_slice(seed, nt_slice_of_buffer(cell));
    fuzz_seed(page_bytes, nt_slice_of_buffer(seed));
    return TRUE;
}

void fuzz_make_seeds(void)
{
    fuzz_sample_records(seed_cell, NULL);
}
