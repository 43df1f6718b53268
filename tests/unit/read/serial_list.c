#include "harness.h"

#include "lib/read/list/serial_list.h"

static gboolean collect(const NtListed *listed, gpointer out, GError **error G_GNUC_UNUSED)
{
    g_string_append_printf(out, "%u:%.*s ", (guint)listed->line, NT_SLICE_ARGS(listed->text));
    return TRUE;
}

Test(serial_list, entries_are_found_and_nothing_doubtful_is_dropped)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"serial\n", ""},
        {"AB12345678\r\n\r\n ab 1234 5679 \rx#\1y", "1:AB12345678 3:ab 1234 5679 4:x# y "},
        {"Stolen notes 2021\n涉案清单\nAB12345678\nhello\n", "3:AB12345678 4:hello "},
        {"1.23E+09\n1,23E+09\nAAAAAAAAAAAA\n", "1:1.23E+09 2:1,23E+09 3:AAAAAAAAAAAA "},
        {"Case 7\nNo;冠字号码\n1;\"AB12345678\"\n;\n2;??\n", "3:AB12345678 5:?? "},
        {"1,AB12345678,100,2021-02-24\nAB12345679,AB123#45670\n",
         "1:AB12345678 2:AB12345679 2:AB123#45670 "},
        {"{\"serial\":\"AB12345678\"}\n", "1:AB12345678 "},
        {"From;To\nAB12345678;AB12345699\nAB12345600;\n", "2:AB12345678..AB12345699 3:AB12345600 "},
        {"Serial (from),Serial (to)\nA1,A2\n", "2:A1..A2 "},
        {"起始冠字号码,截止冠字号码\nA1,A2\n", "2:A1..A2 "},
        {"serial,from,to\nA1,Bonn,Ulm\n,Total,\n", "2:A1 3: "},
        {"AB12345678\n7,6222021234567890\n", "1:AB12345678 2:7,****7890 "},
        {"device,value\nATM-1,100\n",
         "in: line 2: no column is named \"serial\", and no cell looks like one; choose it with "
         "--column serial=HEADER or --column serial=NUMBER"},
        {"serial,value\n,100\n",
         "2: in: no serial found; list one a line, or choose their column with "
         "--column serial=HEADER or --column serial=NUMBER"},
        {"serial,value\n\"AB12345678,1\n", "in: line 2: a quoted cell is not closed"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        FILE *file = tmpfile();
        cr_assert(fputs(cases[i][0], file) >= 0 && fseek(file, 0, SEEK_SET) == 0);
        g_autoptr(GString) out = g_string_new(NULL);
        g_autoptr(GError) error = NULL;
        if (!nt_read_serial_list(file, "in", &(NtReadOptions){0}, collect, out, &error))
            g_string_append(out, error->message);
        (void)fclose(file);
        cr_expect_str_eq(out->str, cases[i][1], "%zu: %s", i, out->str);
    }
}
