#include "harness.h"

TestSuite(pattern_row, .timeout = 60);

#define CELLS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* An empty line ends a pattern, so with one after each row every row is split in full. */
Test(pattern_row, rows_that_are_alike_read_as_each_would_alone)
{
    const char *const *spellings[] = {
        CELLS("1", "22", "", "\"a,b\"", "x\"y\"", "\"\""),
        CELLS("AB12", "AB123", "ab 12", "\"AB13\"", " AB14 ", "'AB15", "=\"AB16\"", "1E+09", ""),
        CELLS("2021-02-24", "\"2021-02-25\"", "2021-02-30", ""),
        CELLS("13:13:00", "13:13:01", " 13:13", "", "2021-03-01 10:00:00"),
        CELLS("deposit", "", "count", "status", "what"),
        CELLS("100", "10", "\"50\"", "0100", "100.0", "\" 20 \"", "", "n/a", "1,2"),
        CELLS("T1", "T11", "", "'=T", "\"T\"\"1\"", "\"T1\" ", "冠", "\tT2"),
        CELLS("", "none", ",", ",x", " "),
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) dense = g_string_new("x,serial,date,time,event,value,transaction,match\n");
    g_autoptr(GString) spaced = g_string_new(dense->str);
    guint chosen[G_N_ELEMENTS(spellings)] = {0};
    for (int row = 0; row < 20000; row++) {
        gsize start = dense->len;
        for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
            int luck = g_rand_int_range(random, 0, 10);
            if (luck < 4)
                chosen[i] = luck ? 0 : g_rand_int(random) % g_strv_length((char **)spellings[i]);
            g_string_append_printf(dense, "%s%s", i ? "," : "", spellings[i][chosen[i]]);
        }
        g_string_append_c(dense, '\n');
        g_string_append_printf(spaced, "%s\n", dense->str + start);
    }
    g_auto(Result) alike = read_bytes(nt_slice_of_buffer(dense), (Setting){0});
    g_auto(Result) alone = read_bytes(nt_slice_of_buffer(spaced), (Setting){0});
    cr_assert(g_string_equal(alike.records, alone.records));
    cr_assert_eq(alike.summary.problems, alone.summary.problems);
    cr_assert(alike.summary.records > 5000 && alike.summary.problems > 1000);
}
