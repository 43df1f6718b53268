#include "lib/read/names/file_name.h"
#include "harness.h"

#define KANGYI "CNY13_KY_20210224131300_B01_CR_M7_"

TestSuite(file_name, .timeout = 60);

static char *context_of(const char *path, const char *pattern)
{
    NtContext context = {0};
    cr_assert(nt_name_read(path, (const char *[]){pattern, NULL}, &context, NULL));
    GString *out = g_string_new(context.supplied ? nt_event_names[context.event] : "");
    for (int i = 0; i < NT_TEXTS; i++)
        if (context.text[i][0])
            g_string_append_printf(out, " %s=%s", nt_text_names[i], context.text[i]);
    return g_string_free(out, FALSE);
}

Test(file_name, known_schemes_give_their_context)
{
    static const char *const cases[][2] = {
        {KANGYI "0_HM.FSN", "count branch=B01"},
        {"a/" KANGYI "T9_CK_000123.fsn", "deposit transaction=000123 branch=B01 operator=T9"},
        {KANGYI "0_CAQK_6222021234567890123.FSN", "withdrawal branch=B01 account=****0123"},
        {KANGYI "0_QK_6222021234567890_Li.FSN", "withdrawal branch=B01 account=****7890"},
        {KANGYI "0_ATMP_A1_C42.FSN", "load branch=B01 container=C42"},
        {KANGYI "0_ATMQ_A1_0.FSN", "unload branch=B01"},
        {"CNY15_20210224131300_00012345AD_00000007_QK_6222021234567890_张三.FSN",
         "withdrawal branch=00012345 account=****7890"},
        {"x_20210224131300_y_GMSK.FSN", "deposit"},
        {"20150429102714484-TE0001.FSN", ""},
        {"CNYGZHM.FSN", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *context = context_of(cases[i][0], NULL);
        cr_expect_str_eq(context, cases[i][1], "%s gives \"%s\"", cases[i][0], context);
    }
}

Test(file_name, a_pattern_is_checked_and_comes_first)
{
    const char *pattern = "/(?<branch>\\w+)/(?<event>[a-z]+)-(?<customer>\\w+)-(?<account>\\d+)";
    const char *path = "in/north/Deposit-Smith-123456789.csv";
    cr_assert(nt_name_pattern_check(pattern, NULL));
    g_autofree char *context = context_of(path, pattern);
    cr_expect_str_eq(context, "deposit branch=north account=****6789");
    g_autofree char *shown = nt_name_redact(path, (const char *[]){pattern, NULL});
    cr_expect_str_eq(shown, "in/north/Deposit-****-****6789.csv");
    g_autofree char *member =
        nt_name_redact("in/Smith.zip/1.fsn", (const char *[]){"^(?<customer>.+)\\.zip$", NULL});
    cr_expect_str_eq(member, "in/****.zip/1.fsn");
    cr_expect_not(nt_name_pattern_check("(?<branch>", NULL));
    cr_expect_not(nt_name_pattern_check("(\\d+)", NULL));
    cr_expect_not(nt_name_pattern_check("(?<brunch>\\d+)", NULL));
    cr_expect_not(nt_name_read("in/north/lunch-A-1.csv", (const char *[]){pattern, NULL},
                               &(NtContext){0}, NULL));
}

Test(file_name, cards_and_customers_are_masked_and_times_are_not)
{
    static const char *const cases[][2] = {
        {"a/20150429102714484-TE0001.FSN", "a/20150429102714484-TE0001.FSN"},
        {"x_20210224131300_QK_6222021234567890_张三.FSN", "x_20210224131300_QK_****7890_****.FSN"},
        {"x_QK_Zhang.San_6222021234567890.FSN", "x_QK_****.FSN"},
        {"x_CACK_\xD5\xC5\xC8\xFD.fsn", "x_CACK_****.fsn"},
        {"张三6222 0212 3456 7890Li.csv", "****7890****.csv"},
        {"6222021234567890123/b.zip", "****0123/b.zip"},
        {"a_6222021234567890_6222029999999999", "a_****7890_****"},
        {"网点/a\nb.csv", "网点/a?b.csv"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = nt_name_redact(cases[i][0], NULL);
        cr_expect_str_eq(shown, cases[i][1], "case %zu gives \"%s\"", i, shown);
    }
}
