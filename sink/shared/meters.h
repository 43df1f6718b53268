/* What this run of a sink has counted. Any thread may use it, even before the store is open. */
#pragma once

#include "lib/write/metrics.h"
#include "sink/shared/sink.h"

struct NtMeters {
    atomic_ullong blocks, records, set_aside, intake_faults, write_faults, audit_faults;
    NtHistogram writes;
    atomic_llong flume_batch_ms; /* monotonic: when Flume last delivered; 0 if it never did */
    atomic_bool store_is_up;
    gint64 started_ms;

    GMutex lock;        /* guards the rest */
    GHashTable *routes; /* see nt_meters_count_request() */
    GHashTable *work_faults;
    GString *survey; /* the families that the last survey of the store gave */
};

NtMeters *nt_meters_new(void);
void nt_meters_free(NtMeters *meters);

/* `route` only tells one route from another. Requests for none share NULL. */
void nt_meters_count_request(NtMeters *meters, gconstpointer route, const char *method,
                             const char *path, guint status, gint64 duration_us);
/* `work` must outlive the meters. */
void nt_meters_count_work(NtMeters *meters, const char *work, gboolean failed);
/* Replaces the last survey with `families`, which it takes. */
void nt_meters_set_survey(NtMeters *meters, GString *families);

NtMetricsText nt_sink_metrics_text(GString *out);
/* Appends every metric of the sink. It never waits for the store. */
void nt_meters_write(NtSink *sink, GString *out);
