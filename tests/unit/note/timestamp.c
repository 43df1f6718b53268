#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

Test(timestamp, agrees_with_glib)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(3);
    for (guint i = 0; i < 5000; i++) {
        gint64 seconds = i < 2 ? i * (NT_TIME_MAX / 1000)
                               : (gint64)g_rand_double_range(rng, 0, (double)NT_TIME_MAX / 1000);
        int offset = g_rand_int_range(rng, -NT_OFFSET_MINUTES_MAX, NT_OFFSET_MINUTES_MAX);
        g_autoptr(GTimeZone) zone = g_time_zone_new_offset(offset * 60);
        g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(seconds);
        g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
        g_autofree char *expected = g_date_time_format(local, "%Y-%m-%dT%H:%M:%S%:z");

        char text[NT_TIME_TEXT_BYTES];
        cr_assert_eq(nt_time_format(seconds * 1000, offset, text), strlen(expected));
        cr_assert_str_eq(text, expected);
        cr_assert_eq(nt_days_from_date(g_date_time_get_year(utc), g_date_time_get_month(utc),
                                       g_date_time_get_day_of_month(utc)),
                     seconds / 86400);
    }
}

Test(timestamp, shows_milliseconds_only_if_there_are_any)
{
    char text[NT_TIME_TEXT_BYTES];
    nt_time_format(1614143580007, -210, text);
    cr_assert_str_eq(text, "2021-02-24T01:43:00.007-03:30");
}

Test(timestamp, a_zone_that_would_mean_its_opposite_is_refused)
{
    assert_fails_with(nt_time_zone_load("UTC+8", &error), "+08:00");
    assert_fails_with(nt_time_zone_load("Asia/Nowhere", &error), "Asia/Nowhere");
}
