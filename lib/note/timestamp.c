#include "lib/note/timestamp.h"

#include "lib/base/error.h"

#include <stdlib.h>

/* GDateTime allocates, which a million output rows cannot afford. These count years from March,
 * so that the leap day comes last, in eras of 400 years. */
enum {
    DAYS_PER_ERA = 146097,
    DAYS_BEFORE_1970 = 719468,
    SECONDS_PER_DAY = 86400,
};

gint64 nt_days_from_date(int year, int month, int day)
{
    gint64 years = year - (month <= 2);
    int months = (month + 9) % 12;
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 1 -
           DAYS_BEFORE_1970;
}

static char *put_digits(char *out, guint value, guint digits, char next)
{
    for (guint i = digits; i-- > 0; value /= 10)
        out[i] = (char)('0' + value % 10);
    out[digits] = next;
    return out + digits + 1;
}

gsize nt_time_format(gint64 time_ms, int offset_minutes, char out[NT_TIME_TEXT_BYTES])
{
    guint64 seconds = (guint64)(time_ms / 1000 + offset_minutes * 60 +
                                (gint64)DAYS_BEFORE_1970 * SECONDS_PER_DAY);
    guint days = (guint)(seconds / SECONDS_PER_DAY), second = (guint)(seconds % SECONDS_PER_DAY);
    guint day_of_era = days % DAYS_PER_ERA;
    guint year = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
    guint day_of_year = day_of_era - (365 * year + year / 4 - year / 100);
    guint months = (5 * day_of_year + 2) / 153;

    char *at = put_digits(out, days / DAYS_PER_ERA * 400 + year + (months >= 10), 4, '-');
    at = put_digits(at, (months + 2) % 12 + 1, 2, '-');
    at = put_digits(at, day_of_year - (153 * months + 2) / 5 + 1, 2, 'T');
    at = put_digits(at, second / 3600, 2, ':');
    at = put_digits(at, second / 60 % 60, 2, ':');
    at = put_digits(at, second % 60, 2, '.');
    if (time_ms % 1000)
        at = put_digits(at, (guint)(time_ms % 1000), 3, '+');
    at[-1] = offset_minutes < 0 ? '-' : '+';
    at = put_digits(at, (guint)abs(offset_minutes) / 60, 2, ':');
    at = put_digits(at, (guint)abs(offset_minutes) % 60, 2, '\0');
    return (gsize)(at - 1 - out);
}

GTimeZone *nt_time_zone_load(const char *name, GError **error)
{
    /* GLib would take "UTC+8" as a POSIX rule, which means eight hours west. */
    gboolean is_rule = g_regex_match_simple("^[A-Za-z]+[-+]?[0-9]", name, 0, 0);
    GTimeZone *zone = *name && !is_rule ? g_time_zone_new_identifier(name) : NULL;
    if (!zone)
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID,
                    "unknown time zone \"%s\"; write a name such as Asia/Shanghai or an offset "
                    "such as +08:00",
                    name);
    return zone;
}

int nt_time_zone_offset_minutes(GTimeZone *zone, gint64 time_ms)
{
    int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, time_ms / 1000);
    return g_time_zone_get_offset(zone, interval) / 60;
}
