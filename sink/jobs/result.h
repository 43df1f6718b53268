/* A finished job's result as a file, and the manifest that vouches for it. */
#pragma once

#include "sink/jobs/job.h"

typedef enum {
    NT_RESULT_CSV, /* with a byte-order mark, for Excel */
    NT_RESULT_PLAIN_CSV,
    NT_RESULT_JSON,
    NT_RESULT_XLSX,
} NtResultFormat;

/* The job's {sha256, bytes, cells} in that format, which lives as long as `*job`. The first call
 * writes and stores the file, so that every download has the same bytes, and replaces `*job`. */
const json_t *nt_job_file(NtSink *sink, json_t **job, NtResultFormat format, GError **error);

/* A new, sealed manifest of that file. The caller frees the result. */
json_t *nt_job_manifest(NtSink *sink, json_t **job, NtResultFormat format, GError **error);

/* A new string of an instant in the sink's zone, or null for 0. The caller frees the result. */
json_t *nt_job_time(const NtSink *sink, gint64 time_ms);
