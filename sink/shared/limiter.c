#include "sink/shared/limiter.h"

#include "lib/base/json.h"
#include "lib/base/program.h"

enum {
    NAMES_MAX = 20000 /* those past it share one count */
};

struct NtLimiter {
    GMutex lock;
    json_t *counts;
    gint64 period_ms, ends_at_ms;
};

NtLimiter *nt_limiter_new(gint64 period_ms)
{
    NtLimiter *limiter = g_new0(NtLimiter, 1);
    g_mutex_init(&limiter->lock);
    limiter->counts = json_object();
    limiter->period_ms = period_ms;
    return limiter;
}

void nt_limiter_free(NtLimiter *limiter)
{
    json_decref(limiter->counts);
    g_mutex_clear(&limiter->lock);
    g_free(limiter);
}

gint64 nt_limiter_add(NtLimiter *limiter, const char *name, gint64 events)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&limiter->lock);
    if (nt_monotonic_ms() >= limiter->ends_at_ms) {
        json_object_clear(limiter->counts);
        limiter->ends_at_ms = nt_monotonic_ms() + limiter->period_ms;
    }
    if (json_object_size(limiter->counts) >= NAMES_MAX && !json_object_get(limiter->counts, name))
        name = "";
    gint64 count = MAX(0, nt_json_int(limiter->counts, name) + events);
    json_object_set_new_nocheck(limiter->counts, name, json_integer(count));
    return count;
}
