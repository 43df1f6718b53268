/* What lib/store/store.h promises, on either back end: HBase if NOTETRAIL_TEST_HBASE_PORT is set.
 */
#include "lib/store/embedded/embedded.h"
#include "lib/store/hbase/hbase.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static NtStore *store;
static char *folder;
static GRand *rng;
/* The first byte of this test's rows. On HBase the tests share tables, which are slow to make. */
static guint8 area;

static void open_store(void)
{
    const char *port = g_getenv("NOTETRAIL_TEST_HBASE_PORT");
    if (!port) {
        NtEmbeddedOptions options = {.path = folder, .cache_bytes = 1 << 20};
        assert_ok(store = nt_embedded_open(&options, NT_KEYS_SALTED, &error));
        return;
    }
    NtHbaseOptions options = {
        .host = "127.0.0.1",
        .port = (guint16)strtol(port, NULL, 10),
        .framed = g_getenv("NOTETRAIL_TEST_HBASE_FRAMED") != NULL,
        .compact = g_getenv("NOTETRAIL_TEST_HBASE_BINARY") == NULL,
        .namespace_name = "contract",
        .connections = 4,
        .timeout_ms = 60000,
    };
    assert_ok(store = nt_hbase_open(&options, NT_KEYS_SALTED, &error));
}

static guint32 run_id;

static void set_up(void)
{
    folder = fixture_folder_new();
    rng = g_rand_new_with_seed(1);
    run_id = g_random_int();
    area = (guint8)run_id;
    open_store();
}

static void tear_down(void)
{
    g_clear_pointer(&store, nt_store_close);
    fixture_folder_free(folder);
    g_rand_free(rng);
}

TestSuite(contract, .init = set_up, .fini = tear_down, .timeout = 180);

enum {
    OWN_BYTES = 5
};

typedef struct {
    guint8 bytes[NT_ROW_BYTES_MAX];
} Row;

static Row row_of(guint32 number)
{
    Row row = {{area}};
    nt_store_be(row.bytes + 1, run_id, 4);
    nt_store_be(row.bytes + OWN_BYTES, number, 4);
    return row;
}

static void add(NtBatch *batch, NtFamily family, guint32 number, const char *qualifier,
                const char *value)
{
    Row row = row_of(number);
    nt_batch_add(batch, family, row.bytes, nt_slice_of_text(qualifier), nt_slice_of_text(value));
}

static gboolean describe(const NtCell *cell, gpointer text)
{
    g_string_append_printf(text, "%x:%.*s=%.*s ", (guint)nt_load_be(cell->row.data + OWN_BYTES, 4),
                           NT_SLICE_ARGS(cell->qualifier), NT_SLICE_ARGS(cell->value));
    return TRUE;
}

static void assert_scan(NtFamily family, guint32 from, guint32 to, const NtRowPattern *pattern,
                        const char *expected)
{
    Row start = row_of(from), stop = row_of(to);
    NtScan scan = {nt_slice(start.bytes, OWN_BYTES + 4), nt_slice(stop.bytes, OWN_BYTES + 4),
                   pattern};
    g_autoptr(GString) text = g_string_new(NULL);
    assert_ok(nt_store_scan(store, family, &scan, describe, text, &error));
    cr_assert_str_eq(text->str, expected);
}

Test(contract, every_family_keeps_its_own_cells_across_a_reopen)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    for (guint family = 0; family < NT_FAMILIES; family++) {
        add(batch, family, family + 1, "b", "");
        add(batch, family, family + 1, "a", nt_families[family].is_set ? "" : "v");
        add(batch, family, family + 1, "a", nt_families[family].is_set ? "" : "v");
    }
    assert_ok(nt_store_put(store, batch, &error));
    nt_store_close(store);
    open_store();
    for (guint family = 0; family < NT_FAMILIES; family++) {
        g_autofree char *expected = g_strdup_printf(
            "%x:a=%s %x:b= ", family + 1, nt_families[family].is_set ? "" : "v", family + 1);
        assert_scan(family, 0, 100, NULL, expected);
    }
}

Test(contract, a_scan_includes_its_start_and_not_its_stop)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    for (guint32 number = 1; number <= 4; number++)
        add(batch, NT_FAMILY_INDEX, number, "q", "");
    assert_ok(nt_store_put(store, batch, &error));
    assert_scan(NT_FAMILY_INDEX, 2, 4, NULL, "2:q= 3:q= ");
    assert_scan(NT_FAMILY_INDEX, 5, 9, NULL, "");
}

Test(contract, a_large_batch_reads_back_by_row)
{
    enum {
        ROWS = 30000
    };
    g_autoptr(NtBatch) batch = nt_batch_new();
    g_autoptr(GString) expected = g_string_new(NULL), rows = g_string_new(NULL);
    for (guint32 number = ROWS; number-- > 0;)
        if (number % 3)
            add(batch, NT_FAMILY_NOTES, number, "q", "");
    for (guint32 number = 0; number < ROWS; number += 2) {
        Row row = row_of(number);
        nt_put(rows, row.bytes, NT_NOTE_ROW_BYTES);
        if (number % 3)
            g_string_append_printf(expected, "%x:q= ", number);
    }
    assert_ok(nt_store_put(store, batch, &error));
    assert_ok(nt_store_put(store, batch, &error));

    g_autoptr(GString) text = g_string_new(NULL);
    assert_ok(nt_store_get(store, NT_FAMILY_NOTES, (guint8 *)rows->str, ROWS / 2, describe, text,
                           &error));
    cr_assert(g_string_equal(text, expected));
}

static gboolean describe_first(const NtCell *cell, gpointer text)
{
    return !describe(cell, text);
}

Test(contract, a_wide_row_streams_whole_or_from_a_qualifier)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    g_autoptr(GString) expected = g_string_new(NULL), text = g_string_new(NULL);
    for (guint i = 0; i < 25000; i++) {
        g_autofree char *qualifier = g_strdup_printf("%05u", i);
        add(batch, NT_FAMILY_NOTES, 1, qualifier, "");
        g_string_append_printf(expected, "1:%s= ", qualifier);
    }
    add(batch, NT_FAMILY_NOTES, 2, "next", "");
    assert_ok(nt_store_put(store, batch, &error));

    Row row = row_of(1);
    assert_ok(nt_store_get(store, NT_FAMILY_NOTES, row.bytes, 1, describe, text, &error));
    cr_assert(g_string_equal(text, expected));
    assert_scan(NT_FAMILY_NOTES, 1, 2, NULL, expected->str);

    g_string_truncate(text, 0);
    assert_ok(nt_store_get_from(store, NT_FAMILY_NOTES, row.bytes, nt_slice_of_text("24998"),
                                describe, text, &error));
    assert_ok(nt_store_get(store, NT_FAMILY_NOTES, row.bytes, 1, describe_first, text, &error));
    cr_assert_str_eq(text->str, "1:24998= 1:24999= 1:00000= ");
}

static gboolean count_own(const NtCell *cell, gpointer count)
{
    *(guint *)count += nt_load_be(cell->row.data + 1, 4) == run_id;
    return TRUE;
}

Test(contract, a_scan_across_regions_and_wide_rows_leaves_nothing_out)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    guint written = 0, read = 0;
    for (guint number = 0; number < 1024; number++) {
        area = (guint8)number;
        for (guint cell = 0; cell < (number % 100 == 1 ? 150 : 1 + number % 3); cell++, written++) {
            g_autofree char *qualifier = g_strdup_printf("%u", cell);
            add(batch, NT_FAMILY_NOTES, number, qualifier, "");
        }
    }
    assert_ok(nt_store_put(store, batch, &error));
    assert_ok(nt_store_scan(store, NT_FAMILY_NOTES, &(NtScan){0}, count_own, &read, &error));
    cr_assert_eq(read, written);
}

Test(contract, a_skip_scan_agrees_with_brute_force)
{
    static const guint8 values[] = {0x00, 0x01, 0x7F, 0xFE, 0xFF};
    g_autoptr(NtBatch) batch = nt_batch_new();
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint i = 0; i < 624; i++) {
        guint32 number = (guint32)values[i / 125] << 24 | values[i / 25 % 5] << 16 |
                         values[i / 5 % 5] << 8 | values[i % 5];
        if (g_rand_int_range(rng, 0, 4) == 0)
            continue;
        g_array_append_val(numbers, number);
        add(batch, NT_FAMILY_NOTES, number, "q", "");
    }
    assert_ok(nt_store_put(store, batch, &error));

    for (guint round = 0; round < 60; round++) {
        NtRowPattern pattern = {0};
        Row own = row_of(0);
        memcpy(pattern.row, own.bytes, OWN_BYTES);
        guint32 fixed = 0;
        for (guint at = OWN_BYTES; at < OWN_BYTES + 4; at++) {
            pattern.any[at] = (guint8)g_rand_boolean(rng);
            pattern.row[at] = values[g_rand_int_range(rng, 0, 5)];
            fixed = fixed << 8 | (pattern.any[at] ? 0 : 0xFF);
        }
        g_autoptr(GString) expected = g_string_new(NULL);
        for (guint i = 0; i < numbers->len; i++) {
            guint32 number = g_array_index(numbers, guint32, i);
            if (((number ^ nt_load_be(pattern.row + OWN_BYTES, 4)) & fixed) == 0)
                g_string_append_printf(expected, "%x:q= ", number);
        }
        assert_scan(NT_FAMILY_NOTES, 0, G_MAXUINT32, &pattern, expected->str);
    }
}

Test(contract, a_removed_cell_is_gone_until_it_is_put_again)
{
    g_autoptr(NtBatch) both = nt_batch_new(), one = nt_batch_new();
    add(both, NT_FAMILY_REGISTRY, 1, "a", "1");
    add(both, NT_FAMILY_REGISTRY, 1, "b", "2");
    add(one, NT_FAMILY_REGISTRY, 1, "a", "3");
    assert_ok(nt_store_put(store, both, &error));
    assert_ok(nt_store_remove(store, one, &error));
    assert_scan(NT_FAMILY_REGISTRY, 1, 2, NULL, "1:b=2 ");
    assert_ok(nt_store_put(store, one, &error));
    assert_scan(NT_FAMILY_REGISTRY, 1, 2, NULL, "1:a=3 1:b=2 ");
}

static gboolean swap(const char *expected, const char *value)
{
    Row row = row_of(1);
    NtCell cell = {nt_slice(row.bytes, NT_REGISTRY_ROW_BYTES), nt_slice_of_text("q"),
                   nt_slice_of_text(value)};
    NtSlice held = nt_slice_of_text(expected);
    gboolean swapped = FALSE;
    return nt_store_swap(store, NT_FAMILY_REGISTRY, &cell, expected ? &held : NULL, &swapped,
                         NULL) &&
           swapped;
}

static gpointer race_to_create(gpointer value)
{
    return swap(NULL, value) ? value : NULL;
}

Test(contract, one_of_several_swaps_wins)
{
    cr_assert_not(swap("absent", "x"));
    char *values[] = {"a", "b", "c", "d"}, *winner = NULL;
    GThread *threads[G_N_ELEMENTS(values)];
    for (guint i = 0; i < G_N_ELEMENTS(values); i++)
        threads[i] = g_thread_new("swap", race_to_create, values[i]);
    for (guint i = 0; i < G_N_ELEMENTS(values); i++) {
        char *won = g_thread_join(threads[i]);
        cr_assert_not(won && winner);
        winner = won ? won : winner;
    }
    cr_assert_not_null(winner);
    cr_assert_not(swap("other", "x"));
    cr_assert(swap(winner, "next"));
    assert_scan(NT_FAMILY_REGISTRY, 1, 2, NULL, "1:q=next ");
}

Test(contract, the_notes_table_is_split_as_the_schema_says)
{
    g_autoptr(GPtrArray) splits = nt_schema_splits(NT_FAMILY_NOTES, NT_KEYS_SALTED), starts = NULL;
    assert_ok(starts = nt_store_regions(store, NT_FAMILY_NOTES, &error));
    cr_assert_eq(starts->len, splits->len + 1);
    cr_assert_eq(g_bytes_get_size(starts->pdata[0]), 0);
    for (guint i = 0; i < splits->len; i++)
        cr_assert(g_bytes_equal(starts->pdata[i + 1], splits->pdata[i]));
}
