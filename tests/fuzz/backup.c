/* A backup's file, its pages, and their items on the way into a store that keeps only names. */
#include "support/fuzz.h"

#include "lib/backup/file.h"
#include "lib/backup/page.h"
#include "lib/table/backup.h"
#include "lib/table/registry.h"

enum {
    WHOLE_FILE,
    PAGE,
    JOURNAL_ITEMS,
    REGISTRY_ITEMS,
    MODES,
};

typedef struct {
    NtStore base;
    GString *last_names; /* the row and the value of the page that was written last */
} Store;

static gboolean put(NtStore *store G_GNUC_UNUSED, const NtBatch *sorted G_GNUC_UNUSED,
                    GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

static gboolean get(NtStore *store G_GNUC_UNUSED, NtFamily family G_GNUC_UNUSED,
                    const guint8 *rows G_GNUC_UNUSED, gsize count G_GNUC_UNUSED,
                    NtCellFunc found G_GNUC_UNUSED, gpointer user_data G_GNUC_UNUSED,
                    GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

static gboolean swap(NtStore *store, NtFamily family G_GNUC_UNUSED, const NtCell *cell,
                     const NtSlice *expected G_GNUC_UNUSED, gboolean *swapped,
                     GError **error G_GNUC_UNUSED)
{
    GString *names = g_string_truncate(((Store *)store)->last_names, 0);
    nt_put_slice(names, cell->row);
    nt_put_slice(names, cell->value);
    return *swapped = TRUE;
}

static gboolean scan(NtStore *store, NtFamily family G_GNUC_UNUSED,
                     const NtScan *range G_GNUC_UNUSED, NtCellFunc found, gpointer user_data,
                     GError **error G_GNUC_UNUSED)
{
    NtCursor in = nt_cursor(nt_slice_of_buffer(((Store *)store)->last_names));
    NtCell cell = {.row = nt_take(&in, NT_REGISTRY_ROW_BYTES)};
    cell.value = nt_take(&in, in.left);
    if (!in.failed)
        found(&cell, user_data);
    return TRUE;
}

static gboolean restore_page(NtSlice page)
{
    static const NtStoreMethods methods = {.put = put, .get = get, .scan = scan, .swap = swap};
    g_autoptr(GString) last_names = g_string_new(NULL);
    Store store = {{&methods}, last_names};
    NtTables tables = {
        .store = &store.base, .scheme = NT_KEYS_REVERSED, .names = nt_names_new(&store.base)};
    NtWriter *writer = nt_writer_new(&store.base);
    guint64 records = 0;
    g_autoptr(GError) error = NULL;
    gboolean restored = nt_backup_restore(&tables, writer, page, NULL, NULL, &records, &error);
    g_assert_true(restored == !error);
    nt_writer_free(writer);
    nt_names_free(tables.names);
    return restored;
}

static void restore_file(NtSlice input)
{
    NtBackupFile backup = {.file = fuzz_open(input), .name = "backup"};
    for (gboolean more = nt_backup_read_heading(&backup, NULL); more;) {
        g_autoptr(GBytes) page = nt_backup_read_page(&backup, NULL);
        more = page && g_bytes_get_size(page) && restore_page(nt_slice_of_bytes(page));
    }
    fclose(backup.file);
}

static GString *page_of(guint8 mode, NtSlice items)
{
    GString *page = g_string_new(NULL);
    nt_backup_page_pack(page, mode == JOURNAL_ITEMS ? NT_PAGE_JOURNAL : NT_PAGE_REGISTRY, items);
    return page;
}

void fuzz_one(NtSlice input)
{
    guint8 mode = fuzz_take_mode(&input) % MODES;
    if (mode == WHOLE_FILE) {
        restore_file(input);
    } else if (mode == PAGE) {
        restore_page(input);
    } else {
        g_autoptr(GString) page = page_of(mode, input);
        restore_page(nt_slice_of_buffer(page));
    }
}

static void seed_items(guint8 mode, const GString *items)
{
    g_autoptr(GString) page = page_of(mode, nt_slice_of_buffer(items));
    g_assert_true(restore_page(nt_slice_of_buffer(page)));
    fuzz_seed(mode, nt_slice_of_buffer(items));
    fuzz_seed(PAGE, nt_slice_of_buffer(page));

    char *bytes;
    size_t len;
    NtBackupFile backup = {.file = open_memstream(&bytes, &len)};
    nt_backup_write_heading(&backup, NULL);
    nt_backup_write_page(&backup, nt_slice_of_buffer(page), NULL);
    nt_backup_write_page(&backup, nt_slice(NULL, 0), NULL);
    fclose(backup.file);
    fuzz_seed(WHOLE_FILE, nt_slice(bytes, len));
    free(bytes);
}

static void seed_chunk(NtSlice sample)
{
    g_autoptr(NtPacker) packer = fuzz_pack(sample);
    g_autoptr(GString) records = g_string_new(NULL);
    g_autoptr(GString) images = g_string_new(NULL);
    g_autoptr(GString) items = g_string_new(NULL);
    nt_packer_finish(packer, records, images);
    nt_put_sized(items, nt_slice_of_buffer(records));
    nt_put_sized(items, nt_slice_of_buffer(images));
    nt_put_varint(items, 1);
    nt_put_be(items, 1614143580000, 6);
    nt_put_sized(items, nt_slice_of_text("local"));
    seed_items(JOURNAL_ITEMS, items);
}

void fuzz_make_seeds(void)
{
    for (guint i = 0; i < fuzz_samples()->len; i++)
        seed_chunk(nt_slice_of_bytes(fuzz_samples()->pdata[i]));

    g_autoptr(GString) items = g_string_new(NULL);
    NtRegistryRow row = nt_registry_row(NT_KIND_RECEIPT, "local");
    nt_put(items, &(NtPublicKey){0}, sizeof(NtPublicKey));
    nt_put(items, &row, sizeof row);
    nt_put_sized(items, nt_slice_of_text("qualifier"));
    nt_put_sized(items, nt_slice_of_text("{}"));
    seed_items(REGISTRY_ITEMS, items);
}
