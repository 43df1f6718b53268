/* Which URL to try, and when. A failure moves on to the next URL at once; when all have failed,
 * the wait doubles, with jitter, up to a cap. It never gives up. Times are monotonic. */
#pragma once

#include <glib.h>

typedef struct {
    guint urls;
    gint64 wait_ms_max;
    guint url;      /* the one to use */
    guint failures; /* since the last success */
    gint64 retry_at_ms;
} NtRoute;

void nt_route_succeeded(NtRoute *route);
void nt_route_failed(NtRoute *route, gint64 now_ms);

/* Between half and all of `first_ms` doubled that many times, but no more than `max_ms`. */
gint64 nt_backoff_ms(gint64 first_ms, guint doublings, gint64 max_ms);
