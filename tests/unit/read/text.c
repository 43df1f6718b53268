#include "harness.h"

#include "lib/base/error.h"

TestSuite(text, .timeout = 60);

#define TIME "2021-02-24T13:13:00+08:00"
#define ROW "F5F8385368," TIME
#define SEEN "F5F8385368 " TIME " device=agent"
#define OBJECT "{\"serial\":\"F5F8385368\",\"time\":\"" TIME "\""

Test(text, every_way_of_saving_gives_the_same_record)
{
    static const char *const files[] = {
        "serial,time,device,event,value\n" ROW ",ATM-1,deposit,1000\n",
        "\xEF\xBB\xBFSerial No.;TIME;Machine;Event;Denomination\r\n"
        "f5f8 385368;24.02.2021 13:13;ATM-1;Deposit;1.000,00\r\n",
        "sep=,\nDaily report,2021-02-24 13:00\n\n,,\nx,value,event,device,time,serial\r"
        "5\" bag,\"1,000\",deposit, ATM-1 ,2/24/21 1:13 PM,\"=\"\"F5F8385368\"\"\"",
        "冠字号码\t交易时间\t设备编号\t业务类型\t面额（元）\n"
        "Ｆ５Ｆ8385368\t2021年2月24日 13时13分00秒\tATM-1\t存款\t¥1000\n\t\t\t\t\n",
        "serial|date|time|device|event|value|note\n"
        "'F5F8385368|2021/2/24|13:13:00|ATM-1|deposit|1.00E+03|\"two\nlines\"\n",
        ROW ",ATM-1,deposit,1000\nserial,time,device,event,value\n",
        "serial,time\nvalue,event,device,serial,time\n1000,deposit,ATM-1," ROW "\n",
        "\n" OBJECT ",\"device\":\"ATM\\u002d1\",\"event\":\"deposit\",\"value\":1000.0,"
        "\"branch\":null,\"match\":\"exact\",\"more\":{\"serial\":[1,true]}}",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        g_auto(Result) result = read_text(files[i]);
        cr_expect_str_eq(result.problems->str, "", "%zu: %s", i, result.problems->str);
        cr_expect_str_eq(result.records->str,
                         "F5F8385368 " TIME " deposit device=ATM-1 value=1000\n", "%zu: %s", i,
                         result.records->str);
    }
}

Test(text, our_own_output_reads_back)
{
    g_auto(Result) result =
        read_text("serial,time,event,outcome,operator,account,status,match,remark\n" ROW
                  ",withdrawal,retracted,'=1+1,****1234,,exact,\nAB00000001,,,,,,,none,\n," TIME
                  ",status,,,,jam,,\n" ROW ",,,O'Neil,6222 0212 3456 7890,,,\n");
    cr_assert_str_eq(result.problems->str, "");
    cr_assert_str_eq(
        result.records->str,
        "F5F8385368 " TIME " withdrawal retracted device=agent operator==1+1 account=****1234\n"
        " " TIME " status device=agent status=jam\n" SEEN " operator=O'Neil account=****7890\n");
}

static void expect_bad_line(const char *before, const char *bad, const char *good,
                            const char *cause)
{
    g_autofree char *file = g_strjoin("\n", before, bad, good, good, "", NULL);
    g_auto(Result) result = read_text(file);
    cr_assert_null(result.error);
    cr_assert_eq(result.summary.problems, 1, "%s", result.problems->str);
    assert_contains(result.problems->str, "in: line 2");
    assert_contains(result.problems->str, cause);
    cr_assert_null(strstr(result.problems->str, "62220212"));
    cr_assert_str_eq(result.records->str, SEEN "\n" SEEN " #1\n");
}

Test(text, a_bad_row_spoils_only_itself)
{
    g_autofree char *long_row = g_strnfill(600000, 'x');
    const char *const cases[][2] = {
        {"1.23E+09," TIME, "\"serial\": a spreadsheet"},
        {"," TIME, "\"serial\": it is missing"},
        {"F5F8385368,6222021234567890", "\"time\""},
        {"F5F8385368,01/02/2021 10:00", "day and month"},
        {ROW ",ten", "\"value\""},
        {ROW ",\"1,00,0\"", "\"value\""},
        {ROW ",1,6222021234567890", "\"event\": it is not one of count, deposit"},
        {ROW ",1,count,more", "more cells"},
        {ROW ",\"1", "not closed"},
        {long_row, "64 KiB"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_bad_line("serial,time,value,event", cases[i][0], ROW ",\"\",", cases[i][1]);
}

Test(text, a_bad_json_line_spoils_only_itself)
{
    g_autofree char *brackets = g_strnfill(40, '[');
    g_autofree char *deep = g_strconcat(OBJECT ",\"x\":", brackets, NULL);
    const char *const cases[][2] = {
        {OBJECT, "not valid JSON"},
        {OBJECT "} \"", "not valid JSON"},
        {OBJECT "}" OBJECT "}", "one whole JSON object"},
        {OBJECT ",\"serial\":\"A\"}", "twice"},
        {OBJECT ",\"value\":[1]}", "text or a number"},
        {OBJECT ",\"id\":\"\\u0000\"}", "no character"},
        {"# exported today", "not valid JSON"},
        {"{}", "\"serial\": it is missing"},
        {deep, "limit of 32"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_bad_line("", cases[i][0], OBJECT "}", cases[i][1]);
}

Test(text, a_refusal_names_its_cause)
{
    static const char *const cases[][2] = {
        {"hello\n", "unknown format"},
        {"serial,value\nA1,1\n", "no \"time\" column"},
        {"serial,time,Serial\n", "two columns"},
        {"\xB9\xDA\xD7\xD6,time\n", "not UTF-8"},
        {"serial,time\n" ROW "\n\xB4\xE6\xBF\xEE\n", "line 3: this is not UTF-8"},
        {"PK\3\4", "ZIP"},
        {"[\n" OBJECT "}]", "JSON Lines"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Result) result = read_text(cases[i][0]);
        cr_assert(g_error_matches(result.error, NT_ERROR, NT_ERROR_INVALID), "%zu", i);
        assert_contains(result.error->message, cases[i][1]);
    }
}

Test(text, a_growing_file_yields_only_whole_records)
{
    static const char *const files[] = {
        "Report\r\nserial,time,value,id\r\n" ROW ",100,\"a\r\nb\"\r\n" ROW ",50,c\r\n",
        OBJECT ",\"id\":\"冠\"}\n" OBJECT ",\"value\":50}\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        g_auto(Result) whole = read_text(files[i]);
        cr_assert_eq(whole.summary.records, 2);
        for (gsize len = 0; len <= strlen(files[i]); len++) {
            g_auto(Result) part = read_bytes(nt_slice(files[i], len), (Setting){.may_grow = TRUE});
            cr_assert(!part.error && !part.summary.problems, "%zu bytes of %zu", len, i);
            cr_assert(g_str_has_prefix(whole.records->str, part.records->str));
        }
    }
}

Test(text, ordinals_are_exact_in_memory_and_past_it)
{
    enum {
        ROWS = 150000,
        DISTINCT = 40000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) file = g_string_new("serial,time\r\n");
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autofree guint *counts = g_new0(guint, DISTINCT);
    for (int i = 0; i < ROWS; i++) {
        int note = i % 10 ? g_rand_int_range(random, 0, DISTINCT) : 0;
        g_string_append_printf(file, "AB%08d," TIME "\r\n", note);
        g_string_append_printf(expected, "AB%08d " TIME " device=agent", note);
        if (counts[note]++)
            g_string_append_printf(expected, " #%u", counts[note] - 1);
        g_string_append_c(expected, '\n');
    }
    static const gsize limits[] = {0, 20000, 200};
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_auto(Result) result =
            read_bytes(nt_slice_of_buffer(file),
                       (Setting){.through_pipe = TRUE, .distinct_in_memory = limits[i]});
        cr_assert(g_string_equal(result.records, expected), "limit %zu", limits[i]);
    }
}

Test(text, mangled_text_gives_only_sound_records)
{
    static const char *const files[] = {
        "t\nserial,time,value,id\n" ROW ",\"1,000.5\",\"a\"\"\"\n" ROW ",1E+2,冠\n",
        OBJECT ",\"id\":\"\\ud83d\\ude00\",\"x\":[{}]}\n" OBJECT ",\"value\":50}\n",
    };
    static const char marks[] = "\",;\n\r{}[]\\ 09.-:'=E\xE5";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint64 records = 0;
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) file = g_string_new(files[round % 2]);
        for (int edit = 0; edit < 3; edit++)
            file->str[g_rand_int(random) % file->len] = marks[g_rand_int(random) % sizeof marks];
        g_auto(Result) result = read_bytes(nt_slice_of_buffer(file), (Setting){0});
        cr_assert(g_utf8_validate(result.problems->str, -1, NULL));
        records += result.summary.records;
    }
    cr_assert_gt(records, 0);
}
