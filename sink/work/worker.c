#include "sink/work/worker.h"

#include "lib/base/program.h"
#include "sink/shared/meters.h"

enum {
    LEASE_MS = 10 * 1000,
    RENEW_MS = 2 * 1000,
};

struct NtWorker {
    const NtWork *work;
    NtSink *sink;
    GThread *thread;
    GMutex lock;
    GCond changed;
    gboolean woken;
    gint stopping;
    char *id, *lease;
    gint64 renew_at_ms;
    gboolean won; /* the last claim */
};

static gboolean claim(json_t *lease, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    NtWorker *worker = user_data;
    gint64 left_ms = nt_json_int(lease, "until") - nt_now_ms();
    /* More time left than a lease lasts means that a clock was set back. */
    worker->won = left_ms <= 0 || left_ms > 2 * LEASE_MS ||
                  g_strcmp0(nt_json_text(lease, "holder"), worker->id) == 0;
    if (worker->won)
        json_object_update_new(lease, json_pack("{ss sI}", "holder", worker->id, "until",
                                                (json_int_t)nt_now_ms() + LEASE_MS));
    return TRUE;
}

static gboolean resign(json_t *lease, gpointer id, GError **error G_GNUC_UNUSED)
{
    if (g_strcmp0(nt_json_text(lease, "holder"), id) == 0)
        json_object_set_new(lease, "until", json_integer(0));
    return TRUE;
}

static void give_up_lease(NtWorker *worker)
{
    if (worker->lease)
        nt_registry_edit(worker->sink->tables->store, NT_KIND_LEASE, worker->lease, resign,
                         worker->id, NULL);
    g_clear_pointer(&worker->lease, g_free);
}

gboolean nt_worker_lease(NtWorker *worker, const char *name, gboolean *held, GError **error)
{
    if (g_strcmp0(worker->lease, name) != 0)
        give_up_lease(worker);
    *held = worker->lease && nt_monotonic_ms() < worker->renew_at_ms;
    if (*held)
        return TRUE;
    g_clear_pointer(&worker->lease, g_free);
    worker->renew_at_ms = nt_monotonic_ms() + RENEW_MS;
    if (!nt_registry_edit(worker->sink->tables->store, NT_KIND_LEASE, name, claim, worker, error))
        return FALSE;
    *held = worker->won;
    worker->lease = *held ? g_strdup(name) : NULL;
    return TRUE;
}

gboolean nt_worker_stopping(NtWorker *worker)
{
    return g_atomic_int_get(&worker->stopping);
}

static void rest(NtWorker *worker)
{
    gint64 deadline = g_get_monotonic_time() + worker->work->interval_ms * G_TIME_SPAN_MILLISECOND;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&worker->lock);
    while (!worker->woken && g_cond_wait_until(&worker->changed, &worker->lock, deadline))
        continue;
    worker->woken = FALSE;
}

static gpointer work_until_stopped(gpointer data)
{
    NtWorker *worker = data;
    gboolean was_failing = FALSE;
    for (; !nt_worker_stopping(worker); rest(worker)) {
        g_autoptr(GError) error = NULL;
        gboolean failed = !worker->work->run(worker, worker->sink, &error);
        if (failed && !was_failing)
            g_warning("%s: %s", worker->work->name, error->message);
        was_failing = failed;
        nt_meters_count_work(worker->sink->meters, worker->work->name, failed);
        give_up_lease(worker);
    }
    return NULL;
}

static void wake(NtWorker *worker)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&worker->lock);
    worker->woken = TRUE;
    g_cond_signal(&worker->changed);
}

void nt_worker_wake(NtSink *sink, const NtWork *work)
{
    GPtrArray *workers = g_atomic_pointer_get(&sink->workers);
    for (guint i = 0; workers && i < workers->len; i++)
        if (((NtWorker *)workers->pdata[i])->work == work)
            wake(workers->pdata[i]);
}

GPtrArray *nt_workers_start(NtSink *sink, const NtWork *const *works)
{
    GPtrArray *workers = g_ptr_array_new();
    for (const NtWork *const *work = works; *work; work++) {
        NtWorker *worker = g_new(NtWorker, 1);
        *worker = (NtWorker){.work = *work, .sink = sink, .id = g_uuid_string_random()};
        g_mutex_init(&worker->lock);
        g_cond_init(&worker->changed);
        worker->thread = g_thread_new((*work)->name, work_until_stopped, worker);
        g_ptr_array_add(workers, worker);
    }
    return workers;
}

void nt_workers_stop(GPtrArray *workers)
{
    for (guint i = 0; i < workers->len; i++) {
        g_atomic_int_set(&((NtWorker *)workers->pdata[i])->stopping, TRUE);
        wake(workers->pdata[i]);
    }
    for (guint i = 0; i < workers->len; i++)
        g_thread_join(((NtWorker *)workers->pdata[i])->thread);
    for (guint i = 0; i < workers->len; i++) {
        NtWorker *worker = workers->pdata[i];
        g_mutex_clear(&worker->lock);
        g_cond_clear(&worker->changed);
        g_free(worker->id);
        g_free(worker);
    }
    g_ptr_array_unref(workers);
}
