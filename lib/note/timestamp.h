/* Instants as milliseconds since 1970, and their RFC 3339 form. */
#pragma once

#include <glib.h>

/* The device gave no valid date. */
#define NT_TIME_UNKNOWN G_GINT64_CONSTANT(-1)
/* The end of 9999-12-30, so that every offset still gives a four-digit year. */
#define NT_TIME_MAX G_GINT64_CONSTANT(253402214399999)

enum {
    NT_OFFSET_MINUTES_MAX = 24 * 60 - 1,
    NT_TIME_TEXT_BYTES = sizeof "2021-02-24T13:13:00.000+08:00",
};

/* Writes terminated text, with milliseconds only if there are any, and returns its length. */
gsize nt_time_format(gint64 time_ms, int offset_minutes, char out[NT_TIME_TEXT_BYTES]);

/* Days from 1970-01-01 to a valid date. */
gint64 nt_days_from_date(int year, int month, int day);

/* The zone of an IANA name or an offset such as "+08:00". Free it with g_time_zone_unref(). */
GTimeZone *nt_time_zone_load(const char *name, GError **error);
/* The zone's offset at an instant. */
int nt_time_zone_offset_minutes(GTimeZone *zone, gint64 time_ms);
