#include "harness.h"

#include "lib/read/text/dates.h"

/* The RFC 3339 form, or the message. */
static char *parsed(const char *zone_name, const char *text)
{
    g_autoptr(GTimeZone) zone = nt_time_zone_load(zone_name, NULL);
    g_autoptr(GError) error = NULL;
    gint64 time_ms;
    int offset;
    char out[NT_TIME_TEXT_BYTES];
    if (!nt_date_parse(nt_slice_of_text(text), &(NtClock){.zone = zone}, &time_ms, &offset, &error))
        return g_strdup(error->message);
    nt_time_format(time_ms, offset, out);
    return g_strdup(out);
}

Test(dates, usual_spellings_agree)
{
    static const char *const spellings[] = {
        "2021-02-24 13:13:00",
        "2021/2/24 13:13",
        "20210224131300",
        "20210224T131300+0800",
        "24/02/2021 13:13",
        "2/24/2021 1:13:00 PM",
        "24-Feb-21 13:13",
        "1614143580",
        "February 24th, 2021 at 1:13 pm",
        "Wed, 24 Feb 2021 13:13:00 +0800",
        "1614143580000",
        "2021年2月24日 下午1:13",
        "2021-02-24T13:13:00.000000 GMT+8",
        "44251.55069444",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *time = parsed("Asia/Shanghai", spellings[i]);
        cr_expect_str_eq(time, "2021-02-24T13:13:00+08:00", "%s: %s", spellings[i], time);
    }
}

Test(dates, edges_are_exact_and_doubts_are_named)
{
    static const char *const cases[][2] = {
        {"2021-02-24 12:05 AM", "2021-02-24T00:05:00+01:00"},
        {"2020-02-29T00:00:00.25-03:30", "2020-02-29T00:00:00.250-03:30"},
        {"01.02.2021 10:00", "2021-02-01T10:00:00+01:00"},
        {"2021-10-31 01:59:59", "01:59:59+02:00"},
        {"2021-10-31 03:00:00", "03:00:00+01:00"},
        {"2021-10-31 02:30:00", "ambiguous"},
        {"2021-03-28 02:30:00", "does not exist"},
        {"01/02/2021 10:00", "day and month"},
        {"21/02/24 10:00", "two digits"},
        {"2021-02-24", "no time of day"},
        {"2021-02-29 10:00", "no such date"},
        {"2021-02-24 10:00 CST", "not a date"},
        {"1970-01-01T00:00:00+08:00", "between 1970"},
        {"44251.55", "too coarse"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *time = parsed("Europe/Berlin", cases[i][0]);
        assert_contains(time, cases[i][1]);
    }
}
