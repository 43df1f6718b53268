#include "agent/forward/route.h"

enum {
    FIRST_WAIT_MS = 100,
    DOUBLINGS_MAX = 24,
};

gint64 nt_backoff_ms(gint64 first_ms, guint doublings, gint64 max_ms)
{
    gint64 full_ms = MIN(first_ms << MIN(doublings, DOUBLINGS_MAX), max_ms);
    return (gint64)((double)full_ms * g_random_double_range(0.5, 1));
}

void nt_route_succeeded(NtRoute *route)
{
    route->failures = 0;
    route->retry_at_ms = 0;
}

void nt_route_failed(NtRoute *route, gint64 now_ms)
{
    route->url = (route->url + 1) % route->urls;
    route->retry_at_ms = now_ms;
    if (++route->failures % route->urls == 0)
        route->retry_at_ms +=
            nt_backoff_ms(FIRST_WAIT_MS, route->failures / route->urls - 1, route->wait_ms_max);
}
