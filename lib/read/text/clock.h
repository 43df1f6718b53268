/* Turns wall-clock readings in one zone into instants. */
#pragma once

#include <glib.h>

typedef enum {
    NT_DATE_ORDER_UNKNOWN,
    NT_DATE_ORDER_DMY,
    NT_DATE_ORDER_MDY,
    NT_DATE_ORDER_YMD,
} NtDateOrder;

/* By its name, such as "dmy", which may be NULL. */
NtDateOrder nt_date_order_find(const char *name);

/* Start it as (NtClock){.zone = zone}. It borrows the zone. */
typedef struct {
    GTimeZone *zone;
    NtDateOrder date_order; /* in which its dates are written */
    gboolean cached;
    gint64 day;
    int offset_before, offset_after; /* around that day */
} NtClock;

typedef enum {
    NT_LOCAL_TIME_UNIQUE,
    NT_LOCAL_TIME_REPEATED, /* the clocks went back over it */
    NT_LOCAL_TIME_SKIPPED,  /* the clocks went forward over it */
} NtLocalTime;

typedef struct {
    int year, month, day, hour, minute, second;
} NtWallTime;

/* The reading as milliseconds since 1970 on its own clock. FALSE if there is no such reading. */
gboolean nt_wall_time_ms(const NtWallTime *wall, gint64 *local_ms);

/* A repeated or skipped time gets the offset from before the change, as on a machine that has not
 * yet adjusted its clock. Identity depends on this, so it is frozen. */
NtLocalTime nt_clock_offset(NtClock *clock, gint64 local_ms, int *offset_minutes);
