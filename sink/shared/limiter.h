/* Counts events by name in fixed periods, in bounded memory. The counts are this sink's own, and
 * losing them harms nothing. Any thread may call. */
#pragma once

#include <glib.h>

typedef struct NtLimiter NtLimiter;

NtLimiter *nt_limiter_new(gint64 period_ms);
void nt_limiter_free(NtLimiter *limiter);

/* Adds `events`, which may be 0 or negative, and returns the name's count in this period. */
gint64 nt_limiter_add(NtLimiter *limiter, const char *name, gint64 events);
