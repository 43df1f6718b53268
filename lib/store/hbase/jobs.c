#include "lib/store/hbase/jobs.h"

enum {
    /* Enough to keep the threads busy, and few enough that other operations get their turn. */
    RUN_ALL_AHEAD = 8
};

typedef struct {
    NtJobs *jobs;
    gboolean done;
} Job;

struct NtJobs {
    GThreadPool *threads;
    NtJobFunc run;
    gpointer data;
    Job *all;
    gsize count, ahead, started, awaited;
    gint abandoned;
    GMutex lock; /* guards the rest, and each job's `done` */
    GCond progress;
    gsize finished;
    GError *error;
};

static void run_job(gpointer item, G_GNUC_UNUSED gpointer unused)
{
    Job *job = item;
    NtJobs *jobs = job->jobs;
    g_autoptr(GError) error = NULL;
    if (!g_atomic_int_get(&jobs->abandoned))
        jobs->run((gsize)(job - jobs->all), jobs->data, &error);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&jobs->lock);
    if (error && !jobs->error) {
        jobs->error = g_steal_pointer(&error);
        g_atomic_int_set(&jobs->abandoned, TRUE);
    }
    job->done = TRUE;
    jobs->finished++;
    g_cond_signal(&jobs->progress);
}

GThreadPool *nt_jobs_threads_new(guint count)
{
    return g_thread_pool_new(run_job, NULL, (gint)count, FALSE, NULL);
}

NtJobs *nt_jobs_new(GThreadPool *threads, NtJobFunc run, gpointer data, gsize count, gsize ahead)
{
    NtJobs *jobs = g_new(NtJobs, 1);
    *jobs = (NtJobs){threads, run, data, g_new0(Job, count), .count = count, .ahead = ahead};
    g_mutex_init(&jobs->lock);
    g_cond_init(&jobs->progress);
    return jobs;
}

gboolean nt_jobs_await_next(NtJobs *jobs, GError **error)
{
    /* A lone job, such as a trace, need not queue behind other callers' bulk work. */
    if (jobs->count == 1)
        return jobs->run(0, jobs->data, error);
    for (; jobs->started < MIN(jobs->count, jobs->awaited + jobs->ahead); jobs->started++) {
        jobs->all[jobs->started].jobs = jobs;
        g_thread_pool_push(jobs->threads, &jobs->all[jobs->started], NULL);
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&jobs->lock);
    while (!jobs->all[jobs->awaited].done && !jobs->error)
        g_cond_wait(&jobs->progress, &jobs->lock);
    jobs->awaited++;
    if (jobs->error)
        g_propagate_error(error, g_error_copy(jobs->error));
    return !jobs->error;
}

void nt_jobs_free(NtJobs *jobs)
{
    g_atomic_int_set(&jobs->abandoned, TRUE);
    g_mutex_lock(&jobs->lock);
    while (jobs->finished < jobs->started)
        g_cond_wait(&jobs->progress, &jobs->lock);
    g_mutex_unlock(&jobs->lock);
    g_mutex_clear(&jobs->lock);
    g_cond_clear(&jobs->progress);
    g_clear_error(&jobs->error);
    g_free(jobs->all);
    g_free(jobs);
}

gboolean nt_jobs_run_all(GThreadPool *threads, NtJobFunc run, gpointer data, gsize count,
                         GError **error)
{
    g_autoptr(NtJobs) jobs = nt_jobs_new(threads, run, data, count, RUN_ALL_AHEAD);
    for (gsize i = 0; i < count; i++)
        if (!nt_jobs_await_next(jobs, error))
            return FALSE;
    return TRUE;
}
