/* A lookup as one of the sink's jobs. */
#pragma once

#include "tools/cli/result.h"

/* Uploads the list and queues the job, with the run's options. Returns its id, for g_free(). */
char *nt_job_submit(NtRun *run, FILE *list, const char *path, GError **error);

/* Waits for the job, writes its result and manifest, and reports its counts. */
gboolean nt_job_fetch(NtResult *result, const char *id, GError **error);
