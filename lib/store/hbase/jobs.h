/* Runs the calls of one store operation on several connections at once. */
#pragma once

#include <glib.h>

/* Runs on any thread. It must not wait for another job, nor call the store's user. */
typedef gboolean (*NtJobFunc)(gsize index, gpointer data, GError **error);

typedef struct NtJobs NtJobs;

/* The threads that all of a store's jobs share, for g_thread_pool_free(). */
GThreadPool *nt_jobs_threads_new(guint count);

/* Jobs 0 to count - 1, which start at most `ahead` past the last one awaited. */
NtJobs *nt_jobs_new(GThreadPool *threads, NtJobFunc run, gpointer data, gsize count, gsize ahead);
/* Waits for the jobs under way, and drops the rest. */
void nt_jobs_free(NtJobs *jobs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtJobs, nt_jobs_free)

/* Waits for the next job in order. Fails once any job has failed. */
gboolean nt_jobs_await_next(NtJobs *jobs, GError **error);

/* Runs them all, or up to the first failure. */
gboolean nt_jobs_run_all(GThreadPool *threads, NtJobFunc run, gpointer data, gsize count,
                         GError **error);
