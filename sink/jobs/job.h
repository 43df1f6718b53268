/* A queued lookup. All its state is in the registry, so any sink can go on with it.
 *
 * Its entry is named by `id`, and grows as the job does:
 *   uploading  user, name, priority, options, from_ms, to_ms, created, expires, list_bytes, upload
 *   queued     coverage
 *   running    list_sha256, entries, columns, pages; the checkpoint: page, counts, results
 *   done       finished, files: {format: {sha256, bytes, cells}}
 *   failed (with error) or cancelled
 * `upload`, `pages`, `results` and `cells` are streams. The upload is encrypted and has a space of
 * its own, which is removed once the list is read, because only the pages have their accounts
 * masked. */
#pragma once

#include "sink/jobs/stream.h"
#include "sink/work/worker.h"

#define NT_JOB_KEPT_MS (G_GINT64_CONSTANT(7) * 24 * 60 * 60 * 1000)

/* Rising. */
extern const char *const nt_job_priorities[];

extern const NtWork nt_job_work;

static inline gboolean nt_job_is(const json_t *job, const char *state)
{
    return g_strcmp0(nt_json_text(job, "state"), state) == 0;
}

static inline gboolean nt_job_is_due(const json_t *job)
{
    return nt_job_is(job, "queued") || nt_job_is(job, "running");
}

/* For g_free(). Every other stream is in the space that the id names. */
char *nt_job_upload_space(const json_t *job);

/* The entries that the job has answered. */
gint64 nt_job_entries_done(const json_t *job);

/* Runs `edit` on the stored entry, as nt_registry_edit() does, and replaces `*job` by the result.
 */
gboolean nt_job_edit(NtStore *store, json_t **job, NtEditFunc edit, gpointer user_data,
                     GError **error);

/* Sets a last state, and when the job expires. */
void nt_job_end(json_t *job, const char *state);

/* Removes an expired job, and the data of one that failed or was cancelled. */
gboolean nt_job_sweep(NtStore *store, json_t *job, gint64 now_ms, GError **error);

/* The job's column names, NULL-terminated, for g_free(). They live as long as `job`. */
const char **nt_job_columns(const json_t *job);
