/* Writes Prometheus's text format. Names, help and labels go out as they are given, so none of
 * them may hold a user's text. `labels` is NULL, or pairs such as `a="b",c="d"`. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

#define NT_METRICS_MEDIA_TYPE "text/plain; version=0.0.4; charset=utf-8"

enum {
    NT_HISTOGRAM_BOUNDS = 10
};

/* Durations. It starts zeroed, and any thread may add to it. */
typedef struct {
    atomic_ullong counts[NT_HISTOGRAM_BOUNDS + 1], sum_us;
} NtHistogram;

void nt_histogram_add(NtHistogram *histogram, gint64 duration_us);

typedef struct {
    GString *out;
    const char *prefix; /* of every name */
    const char *labels; /* of nt_metrics_single()'s samples */
    const char *family; /* the one that was begun last */
} NtMetricsText;

/* Begins a family, whose name must outlive its samples. The name's ending gives the type: "_total"
 * is a counter, "_duration_seconds" a histogram, and any other a gauge. */
void nt_metrics_begin(NtMetricsText *text, const char *name, const char *help);
void nt_metrics_sample(NtMetricsText *text, const char *labels, double value);
void nt_metrics_histogram(NtMetricsText *text, const char *labels, const NtHistogram *histogram);

/* A family of one sample. */
void nt_metrics_single(NtMetricsText *text, const char *name, double value, const char *help);
