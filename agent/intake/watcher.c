#include "agent/intake/watcher.h"

#include "agent/intake/inbox.h"
#include "agent/redact.h"
#include "lib/base/program.h"

enum {
    SCAN_EVERY_MS = 200,
    /* A very large inbox is scanned less often, to leave the processor to the machine's work. */
    REST_PER_LOOKING = 4,
    FAILURE_REST_MS = 2000,
};

struct NtWatcher {
    const NtAgentSettings *settings;
    const NtSigningKey *key;
    GThread *thread;
    gint cancelled;
    GMutex mutex;
    GCond woken;
    gint64 clean_scan_ms;
};

/* Returns FALSE once cancelled. */
static gboolean rest(NtWatcher *watcher, gint64 ms)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watcher->mutex);
    gint64 until = g_get_monotonic_time() + 1000 * ms;
    while (!watcher->cancelled && g_cond_wait_until(&watcher->woken, &watcher->mutex, until))
        continue;
    return !watcher->cancelled;
}

static gboolean scan_until_cancelled(NtWatcher *watcher, GError **error)
{
    const NtAgentSettings *settings = watcher->settings;
    g_autoptr(NtSpool) spool = nt_spool_open(settings->spool, settings->spool_bytes_max, error);
    g_autoptr(NtInbox) inbox =
        spool ? nt_inbox_new(spool, settings, watcher->key, &watcher->cancelled, error) : NULL;
    if (!inbox)
        return FALSE;
    gint64 looking_ms;
    do {
        gint64 wall_ms = nt_now_ms(), started_ms = nt_monotonic_ms();
        NtScanResult scan;
        if (!nt_inbox_scan(inbox, started_ms, &scan, error))
            return FALSE;
        looking_ms = nt_monotonic_ms() - started_ms - scan.reading_ms;
        g_mutex_lock(&watcher->mutex);
        if (scan.clean)
            watcher->clean_scan_ms = wall_ms;
        g_mutex_unlock(&watcher->mutex);
    } while (rest(watcher, MAX(SCAN_EVERY_MS, REST_PER_LOOKING * looking_ms)));
    return TRUE;
}

static gpointer watch(gpointer user_data)
{
    NtWatcher *watcher = user_data;
    g_autofree char *logged = NULL;
    do {
        g_autoptr(GError) error = NULL;
        if (!scan_until_cancelled(watcher, &error) && !g_atomic_int_get(&watcher->cancelled) &&
            g_strcmp0(logged, error->message) != 0) {
            nt_agent_log("intake is paused: %s", error->message);
            g_free(logged);
            logged = g_strdup(error->message);
        }
    } while (rest(watcher, FAILURE_REST_MS));
    return NULL;
}

NtWatcher *nt_watcher_start(const NtAgentSettings *settings, const NtSigningKey *key)
{
    NtWatcher *watcher = g_new0(NtWatcher, 1);
    watcher->settings = settings;
    watcher->key = key;
    g_mutex_init(&watcher->mutex);
    g_cond_init(&watcher->woken);
    watcher->thread = g_thread_new("inbox", watch, watcher);
    return watcher;
}

void nt_watcher_free(NtWatcher *watcher)
{
    g_mutex_lock(&watcher->mutex);
    g_atomic_int_set(&watcher->cancelled, TRUE);
    g_cond_signal(&watcher->woken);
    g_mutex_unlock(&watcher->mutex);
    g_thread_join(watcher->thread);
    g_mutex_clear(&watcher->mutex);
    g_cond_clear(&watcher->woken);
    g_free(watcher);
}

gint64 nt_watcher_clean_scan_ms(NtWatcher *watcher)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watcher->mutex);
    return watcher->clean_scan_ms;
}
