/* Cell sets against a sorted list of keys, and against damage. */
#include "lib/base/error.h"
#include "lib/store/embedded/sets/make.h"
#include "lib/store/embedded/sets/read.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

static char *folder;
static GRand *rng;
static GPtrArray *sets;
static NtBatch *all;
static const gint never = FALSE;

static void set_up(void)
{
    folder = fixture_folder_new();
    rng = g_rand_new_with_seed(5);
    sets = g_ptr_array_new_with_free_func((GDestroyNotify)nt_cell_set_unref);
    all = nt_batch_new();
}

static void tear_down(void)
{
    g_ptr_array_unref(sets);
    nt_batch_free(all);
    g_rand_free(rng);
    fixture_folder_free(folder);
}

/* Criterion 2.4 leaks if tests that run together have different timeouts. */
TestSuite(sets, .init = set_up, .fini = tear_down, .timeout = 180);

static char *new_path(void)
{
    static guint made;
    return g_strdup_printf("%s/%u", folder, made++);
}

/* Rows that share much, end in zeros or are all zeros, and recur. */
static void random_row(guint8 *row)
{
    static const guint8 values[] = {0x00, 0x01, 0x41, 0xFE, 0xFF};
    memset(row, g_rand_int_range(rng, 0, 9) ? 0 : 0xFF, NT_NOTE_ROW_BYTES);
    for (gint changes = g_rand_int_range(rng, 0, 7); changes > 0; changes--)
        row[g_rand_int_range(rng, 0, NT_NOTE_ROW_BYTES)] = values[g_rand_int_range(rng, 0, 5)];
}

static void add_random_set(guint cells, gint qualifiers)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    while (cells--) {
        guint8 row[NT_NOTE_ROW_BYTES];
        random_row(row);
        gint number = g_rand_int_range(rng, 0, qualifiers);
        g_autofree char *text = g_strdup_printf("%*.0d", number % 3 * 10, number);
        nt_batch_add(batch, NT_FAMILY_NOTES, row, nt_slice_of_text(text), (NtSlice){0});
    }
    nt_batch_sort(batch);
    g_autofree char *path = new_path();
    NtCellSet *set;
    assert_ok(set = nt_cell_set_of_batch(batch, NT_FAMILY_NOTES, path, &error));
    g_ptr_array_add(sets, set);
    nt_batch_absorb(all, batch);
    nt_batch_sort(all);
}

static void add_sets_of_each_size(void)
{
    add_random_set(1, 1);
    add_random_set(33, 5);
    add_random_set(3000, 400);
    add_random_set(50000, 20);
    add_random_set(100000, 200000);
}

static gboolean append(const NtCell *cell, gpointer text)
{
    nt_put_slice(text, cell->row);
    nt_put_sized(text, cell->qualifier);
    return TRUE;
}

static gboolean is_wanted(const NtCell *cell, gpointer user_data)
{
    const NtScan *scan = user_data;
    for (guint at = 0; scan->pattern && at < NT_NOTE_ROW_BYTES; at++)
        if (!scan->pattern->any[at] && scan->pattern->row[at] != cell->row.data[at])
            return FALSE;
    return nt_slice_compare(cell->row, scan->start) >= 0 &&
           (scan->stop.len == 0 || nt_slice_compare(cell->row, scan->stop) < 0);
}

static void assert_holds(const GString *read, NtCellFunc is_expected, gpointer user_data)
{
    g_autoptr(GString) expected = g_string_new(NULL);
    for (gsize i = 0; i < nt_batch_count(all, NT_FAMILY_NOTES); i++) {
        NtCell cell = nt_batch_cell(all, NT_FAMILY_NOTES, i);
        if (is_expected(&cell, user_data))
            append(&cell, expected);
    }
    cr_assert(g_string_equal(read, expected), "%zu bytes, not %zu", read->len, expected->len);
}

static GString *scan_sets(const NtScan *scan)
{
    GString *read = g_string_new(NULL);
    assert_ok(nt_cell_sets_scan(sets, scan, append, read, &error));
    return read;
}

Test(sets, any_scan_of_several_sets_gives_their_union_once)
{
    add_sets_of_each_size();
    for (guint round = 0; round < 60; round++) {
        guint8 start[NT_NOTE_ROW_BYTES], stop[NT_NOTE_ROW_BYTES + 1] = {0};
        NtRowPattern pattern;
        random_row(start);
        random_row(stop);
        random_row(pattern.row);
        for (guint at = 0; at < NT_NOTE_ROW_BYTES; at++)
            pattern.any[at] = g_rand_int_range(rng, 0, 4) > 0;
        NtScan scan = {nt_slice(start, round % 3 ? round % 17 : 0),
                       nt_slice(stop, round % 5 < 3 ? round % 18 : 0), round % 2 ? &pattern : NULL};
        g_autoptr(GString) read = scan_sets(&scan);
        assert_holds(read, is_wanted, &scan);
    }
}

static gboolean is_listed(const NtCell *cell, gpointer rows)
{
    g_autoptr(GBytes) row = g_bytes_new_static(cell->row.data, cell->row.len);
    return g_tree_lookup_node(rows, row) != NULL;
}

static gboolean append_key(gpointer key, gpointer value G_GNUC_UNUSED, gpointer text)
{
    nt_put_slice(text, nt_slice_of_bytes(key));
    return FALSE;
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer user_data G_GNUC_UNUSED)
{
    return g_bytes_compare(a, b);
}

Test(sets, getting_few_or_many_rows_misses_none)
{
    add_sets_of_each_size();
    for (guint count = 1; count < 200000; count *= 7) {
        g_autoptr(GTree) rows =
            g_tree_new_full(compare_rows, NULL, (GDestroyNotify)g_bytes_unref, NULL);
        for (guint i = 0; i < count; i++) {
            guint8 row[NT_NOTE_ROW_BYTES];
            random_row(row);
            g_tree_insert(rows, g_bytes_new(row, sizeof row), NULL);
        }
        g_autoptr(GString) listed = g_string_new(NULL), read = g_string_new(NULL);
        g_tree_foreach(rows, append_key, listed);
        assert_ok(nt_cell_sets_get(sets, (guint8 *)listed->str, listed->len / NT_NOTE_ROW_BYTES,
                                   (NtSlice){0}, append, read, &error));
        assert_holds(read, is_listed, rows);
    }
}

static void replace_sets(NtCellSet *set)
{
    g_ptr_array_set_size(sets, 0);
    g_ptr_array_add(sets, set);
}

static gboolean is_odd(const NtCell *cell, gpointer wanted)
{
    return (cell->row.data[3] + cell->qualifier.len) % 2 == GPOINTER_TO_UINT(wanted);
}

Test(sets, merging_keeps_every_cell_and_thinning_only_the_spared)
{
    add_sets_of_each_size();
    g_ptr_array_add(sets, nt_cell_set_ref(sets->pdata[3]));
    g_autofree char *path = new_path(), *thin_path = new_path();
    NtCellSet *set;
    assert_ok(set = nt_cell_sets_merge((NtCellSet **)sets->pdata, sets->len, path, &never, &error));
    replace_sets(set);
    cr_assert_eq(nt_cell_set_cells(set), nt_batch_count(all, NT_FAMILY_NOTES));
    g_autoptr(GString) merged = scan_sets(&(NtScan){0});
    assert_holds(merged, is_wanted, &(NtScan){0});

    guint64 qualifiers = nt_cell_set_qualifiers(set);
    assert_ok(set =
                  nt_cell_set_without(set, is_odd, GUINT_TO_POINTER(1), thin_path, &never, &error));
    replace_sets(set);
    cr_assert_lt(nt_cell_set_qualifiers(set), qualifiers);
    g_autoptr(GString) thinned = scan_sets(&(NtScan){0});
    assert_holds(thinned, is_odd, GUINT_TO_POINTER(0));
}

Test(sets, a_cancelled_merge_leaves_no_file)
{
    add_random_set(50000, 50000);
    g_autofree char *path = new_path();
    assert_fails_with(nt_cell_sets_merge((NtCellSet **)sets->pdata, 1, path, &(gint){TRUE}, &error),
                      "cancelled");
    cr_assert_not(g_file_test(path, G_FILE_TEST_EXISTS));
}

Test(sets, a_changed_byte_anywhere_is_an_error_or_harmless)
{
    add_random_set(1500, 300);
    g_autoptr(NtCellSet) whole = nt_cell_set_ref(sets->pdata[0]);
    NtSlice bytes = nt_cell_set_bytes(whole);
    g_autoptr(GString) expected = scan_sets(&(NtScan){0});
    for (gsize at = 0; at < bytes.len; at += at + 200 < bytes.len ? 97 : 1) {
        guint8 *copy = g_memdup2(bytes.data, bytes.len);
        copy[at] ^= 0x10;
        g_autoptr(GBytes) damaged = g_bytes_new_take(copy, bytes.len);
        g_autoptr(GError) fault = NULL;
        g_autoptr(GString) read = g_string_new(NULL);
        NtCellSet *set = nt_cell_set_open(damaged, "the set", &fault);
        if (set) {
            replace_sets(set);
            if (nt_cell_sets_scan(sets, &(NtScan){0}, append, read, &fault))
                cr_assert(g_string_equal(read, expected), "byte %zu", at);
            cr_assert_not(nt_cell_set_is_intact(set), "byte %zu", at);
            g_autoptr(NtCellSet) merged = nt_cell_sets_merge(&set, 1, "unused", &never, NULL);
            cr_assert(!merged || nt_slice_equal(nt_cell_set_bytes(merged), bytes), "byte %zu", at);
        }
        cr_assert(!fault || fault->code == NT_ERROR_CORRUPT);
    }
}
