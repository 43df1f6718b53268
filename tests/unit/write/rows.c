#include "lib/write/rows.h"
#include "lib/write/table.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

static GString *write_sample(NtFormat format)
{
    static const char *const columns[] = {"name", "unused", "count", NULL};
    static const char *const names[] = {"=1+1", "a,\"b\"", "浦东"};
    GString *out = g_string_new(NULL);
    NtRows rows = nt_rows_start(out, format, columns);
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        nt_rows_string(&rows, names[i]);
        nt_rows_string(&rows, NULL);
        nt_rows_int(&rows, (gint64)i - 1);
    }
    cr_assert_eq(rows.count, 3);
    return out;
}

Test(rows, in_csv_no_text_becomes_a_formula)
{
    g_autoptr(GString) out = write_sample(NT_FORMAT_CSV);
    cr_assert_str_eq(out->str, "name,unused,count\n\"'=1+1\",,-1\n\"a,\"\"b\"\"\",,0\n浦东,,1\n");
}

Test(rows, a_table_aligns_wide_characters_and_drops_empty_columns)
{
    g_autoptr(GString) json = write_sample(NT_FORMAT_JSON), table = g_string_new(NULL);
    assert_ok(nt_table_put(table, nt_slice_of_buffer(json), &error));
    cr_assert_str_eq(table->str, "name   count\n=1+1   -1\na,\"b\"  0\n浦东   1\n");
}
