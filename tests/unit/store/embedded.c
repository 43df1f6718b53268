/* What only the embedded back end does: it keeps sets in files, merges them, and upgrades. */
#include "lib/store/embedded/embedded.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <rocksdb/c.h>

enum {
    FILE_CELLS = 40000 /* too many for a set that RocksDB holds */
};

static char *folder;
static NtStore *store;

static gboolean open_store(GError **error)
{
    g_clear_pointer(&store, nt_store_close);
    store = nt_embedded_open(&(NtEmbeddedOptions){folder, 1 << 20}, NT_KEYS_SALTED, error);
    return store != NULL;
}

static void set_up(void)
{
    folder = fixture_folder_new();
}

static void tear_down(void)
{
    g_clear_pointer(&store, nt_store_close);
    fixture_folder_free(folder);
}

TestSuite(embedded, .init = set_up, .fini = tear_down, .timeout = 180);

static NtBatch *batch_of(guint first, guint count)
{
    NtBatch *batch = nt_batch_new();
    for (guint number = first; number < first + count; number++) {
        guint8 row[NT_NOTE_ROW_BYTES] = {0};
        nt_store_be(row, number * 2654435761U, 4);
        nt_batch_add(batch, NT_FAMILY_NOTES, row, nt_slice_of_text("seen"), (NtSlice){0});
    }
    return batch;
}

static void put(guint first, guint count)
{
    g_autoptr(NtBatch) batch = batch_of(first, count);
    assert_ok(nt_store_put(store, batch, &error));
}

static gboolean count_cell(const NtCell *cell G_GNUC_UNUSED, gpointer count)
{
    ++*(guint *)count;
    return TRUE;
}

static guint count_cells(NtFamily family)
{
    guint count = 0;
    assert_ok(nt_store_scan(store, family, &(NtScan){0}, count_cell, &count, &error));
    return count;
}

static GPtrArray *set_files(void)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *sets = g_build_filename(folder, "sets", NULL);
    g_autoptr(GDir) listing = g_dir_open(sets, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(sets, name, NULL));
    return paths;
}

Test(embedded, merging_leaves_few_files_and_never_changes_an_answer)
{
    assert_ok(open_store(&error));
    guint stored = 0;
    for (guint round = 0; round < 60; round++) {
        guint count = round % 6 ? 7 : FILE_CELLS;
        put(stored / 2, stored - stored / 2 > 100 ? 100 : 0);
        put(stored, count);
        cr_assert_eq(count_cells(NT_FAMILY_NOTES), stored += count);
    }
    for (gint64 deadline = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;; g_usleep(20000)) {
        g_autoptr(GPtrArray) files = set_files();
        cr_assert_eq(count_cells(NT_FAMILY_NOTES), stored);
        cr_assert_lt(g_get_monotonic_time(), deadline, "%u files remain", files->len);
        if (files->len <= 2)
            break;
    }
    assert_ok(open_store(&error));
    cr_assert_eq(count_cells(NT_FAMILY_NOTES), stored);
}

Test(embedded, removed_notes_stay_gone_from_every_set_that_held_them)
{
    assert_ok(open_store(&error));
    put(0, FILE_CELLS);
    put(0, 10);
    g_autoptr(NtBatch) doomed = batch_of(0, 20);
    assert_ok(nt_store_remove(store, doomed, &error));
    assert_ok(open_store(&error));
    cr_assert_eq(count_cells(NT_FAMILY_NOTES), FILE_CELLS - 20);
}

Test(embedded, a_missing_file_is_an_error_and_a_stray_one_is_deleted)
{
    assert_ok(open_store(&error));
    put(0, FILE_CELLS);
    g_autoptr(GPtrArray) files = set_files();
    g_autofree char *aside = g_build_filename(folder, "sets", "aside", NULL);
    cr_assert_eq(g_rename(files->pdata[0], aside), 0);
    assert_fails_with(open_store(&error), (char *)files->pdata[0]);

    cr_assert_eq(g_rename(aside, files->pdata[0]), 0);
    cr_assert(g_file_set_contents(aside, "cut short", -1, NULL));
    assert_ok(open_store(&error));
    cr_assert_eq(count_cells(NT_FAMILY_NOTES), FILE_CELLS);
    cr_assert_not(g_file_test(aside, G_FILE_TEST_EXISTS));
}

/* Layout 1: every cell is a key, and there is no list of sets. */
static void write_layout_1(guint cells)
{
    char *fault = NULL;
    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_options_set_create_if_missing(options, 1);
    rocksdb_writeoptions_t *writing = rocksdb_writeoptions_create();
    rocksdb_t *db = rocksdb_open(options, folder, &fault);
    for (NtFamily family = 0; family < NT_FAMILIES && !fault; family++) {
        const NtFamilyInfo *info = &nt_families[family];
        g_autofree char *name = g_strjoin(":", info->table, info->name, NULL);
        rocksdb_column_family_handle_t *columns =
            rocksdb_create_column_family(db, options, name, &fault);
        for (guint i = 0; i < cells + family && !fault; i++) {
            guint8 key[NT_ROW_BYTES_MAX + 1] = {0};
            nt_store_be(key, i, 4);
            rocksdb_put_cf(db, writing, columns, (char *)key, info->row_bytes + 1, "", 0, &fault);
        }
        rocksdb_column_family_handle_destroy(columns);
    }
    cr_assert_null(fault, "%s", fault);
    rocksdb_close(db);
    rocksdb_writeoptions_destroy(writing);
    rocksdb_options_destroy(options);
}

Test(embedded, a_store_of_layout_1_opens_whole)
{
    write_layout_1(2000);
    for (guint opening = 0; opening < 2; opening++) {
        assert_ok(open_store(&error));
        for (NtFamily family = 0; family < NT_FAMILIES; family++)
            cr_assert_eq(count_cells(family), 2000 + family);
    }
}
