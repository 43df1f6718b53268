#include "lib/read/text/clock.h"

#include "lib/note/timestamp.h"

#define MINUTE_MS G_GINT64_CONSTANT(60000)
#define DAY_MS (MINUTE_MS * 24 * 60)

gboolean nt_wall_time_ms(const NtWallTime *wall, gint64 *local_ms)
{
    if (wall->year < 1970 || wall->year > 9999 || wall->month < 1 || wall->month > 12 ||
        wall->day < 1 || wall->hour > 23 || wall->minute > 59 || wall->second > 59 ||
        (wall->day > 28 && wall->day > g_date_get_days_in_month(wall->month, wall->year)))
        return FALSE;
    *local_ms = nt_days_from_date(wall->year, wall->month, wall->day) * DAY_MS +
                (wall->hour * 60 + wall->minute) * MINUTE_MS + wall->second * 1000;
    return TRUE;
}

static gboolean offset_fits(const NtClock *clock, gint64 local_ms, int offset)
{
    return nt_time_zone_offset_minutes(clock->zone, local_ms - offset * MINUTE_MS) == offset;
}

NtLocalTime nt_clock_offset(NtClock *clock, gint64 local_ms, int *offset_minutes)
{
    gint64 day = local_ms / DAY_MS;
    if (!clock->cached || day != clock->day) {
        clock->cached = TRUE;
        clock->day = day;
        clock->offset_before = nt_time_zone_offset_minutes(clock->zone, (day - 1) * DAY_MS);
        clock->offset_after = nt_time_zone_offset_minutes(clock->zone, (day + 2) * DAY_MS);
    }
    *offset_minutes = clock->offset_before;
    if (clock->offset_before == clock->offset_after)
        return NT_LOCAL_TIME_UNIQUE;
    gboolean before = offset_fits(clock, local_ms, clock->offset_before);
    gboolean after = offset_fits(clock, local_ms, clock->offset_after);
    if (before == after)
        return before ? NT_LOCAL_TIME_REPEATED : NT_LOCAL_TIME_SKIPPED;
    if (after)
        *offset_minutes = clock->offset_after;
    return NT_LOCAL_TIME_UNIQUE;
}

NtDateOrder nt_date_order_find(const char *name)
{
    static const char *const names[] = {"", "dmy", "mdy", "ymd"};
    for (NtDateOrder order = NT_DATE_ORDER_DMY; name && order <= NT_DATE_ORDER_YMD; order++)
        if (g_ascii_strcasecmp(name, names[order]) == 0)
            return order;
    return NT_DATE_ORDER_UNKNOWN;
}
