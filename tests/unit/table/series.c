#include "lib/table/series.h"
#include "tests/unit/table/stored.h"

#include <criterion/criterion.h>

TestSuite(series, .init = stored_set_up, .fini = stored_tear_down, .timeout = 60);

static gboolean add_quarter(const NtQuarter *quarter, gpointer sum, GError **error G_GNUC_UNUSED)
{
    nt_counts_add(sum, &quarter->counts);
    return TRUE;
}

static gboolean count_cell(const NtCell *cell G_GNUC_UNUSED, gpointer count)
{
    return ++*(guint *)count > 0;
}

static void assert_series(guint64 notes, guint marks, guint cells)
{
    NtCounts sum = {0};
    assert_ok(nt_series_read(tables, NULL, 0, NT_HOUR_MS, add_quarter, &sum, &error));
    cr_assert(sum.notes == notes && sum.value == notes * 100 * NT_VALUE_SCALE);
    guint stored[2] = {0};
    for (guint i = 0; i < 2; i++)
        assert_ok(nt_store_scan(tables->store, NT_FAMILY_DIRTY_HOURS + i, &(NtScan){0}, count_cell,
                                &stored[i], &error));
    cr_assert(stored[0] == marks && stored[1] == cells, "%u marks, %u cells", stored[0], stored[1]);
}

Test(series, is_right_before_and_after_each_recount)
{
    NtRecord records[] = {
        fixture_record("AB1", "ATM", 1000), fixture_record("AB2", "ATM", NT_TIME_UNKNOWN),
        fixture_record("AB3", "ATM", NT_HOUR_MS - 1), fixture_record("AB4", "ATM", NT_HOUR_MS)};
    gboolean more;
    store_records(records, 2, 5);
    assert_series(2, 2, 0);
    assert_ok(nt_series_recount(tables, &(NtJournalRow){0}, &more, &error));
    assert_series(2, 0, 2);
    store_records(records, 4, 6);
    assert_series(3, 3, 2);
    assert_ok(nt_series_recount(tables, &(NtJournalRow){0}, &more, &error));
    assert_series(3, 0, 3);
}
