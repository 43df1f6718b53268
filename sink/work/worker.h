/* Work that a sink does in the background, each kind on a thread of its own. */
#pragma once

#include "sink/shared/sink.h"

typedef struct NtWorker NtWorker;

typedef struct {
    const char *name;
    /* Does what there is to do. A fault is logged, and it runs again after the interval. */
    gboolean (*run)(NtWorker *worker, NtSink *sink, GError **error);
    guint interval_ms;
} NtWork;

/* Starts each of the NULL-terminated `works`. Stopping frees the result. */
GPtrArray *nt_workers_start(NtSink *sink, const NtWork *const *works);
void nt_workers_stop(GPtrArray *workers);

/* Makes this sink's worker for `work` run again without waiting for its interval. */
void nt_worker_wake(NtSink *sink, const NtWork *work);

/* Long work checks this often, and returns. */
gboolean nt_worker_stopping(NtWorker *worker);

/* Takes or renews the named lease, so that one sink of several does the work. Call it every few
 * seconds while working: it is cheap, and an unrenewed lease passes on after ten. A stalled sink
 * may overlap with its successor, so the work must be safe to do twice. A worker holds one lease
 * at a time, and gives it up when its run returns. */
gboolean nt_worker_lease(NtWorker *worker, const char *name, gboolean *held, GError **error);
