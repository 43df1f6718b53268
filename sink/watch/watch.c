#include "sink/watch/watch.h"

#include "lib/base/program.h"

struct NtWatch {
    NtStore *store;
    GMutex lock;
    NtWatchSnapshot *snapshot;
    gint64 current_ms;
    gboolean outdated;
    guint64 generation;
    guint uses, older_uses;
};

NtWatch *nt_watch_new(NtStore *store)
{
    NtWatch *watch = g_new(NtWatch, 1);
    *watch = (NtWatch){.store = store, .outdated = TRUE};
    g_mutex_init(&watch->lock);
    return watch;
}

void nt_watch_free(NtWatch *watch)
{
    g_clear_pointer(&watch->snapshot, nt_watch_snapshot_unref);
    g_mutex_clear(&watch->lock);
    g_free(watch);
}

static gboolean refresh(NtWatch *watch, GError **error)
{
    gint64 now_ms = nt_monotonic_ms();
    if (!watch->outdated && now_ms - watch->current_ms < NT_WATCH_FRESH_MS)
        return TRUE;
    g_autoptr(json_t) heads = nt_watchlists_read(watch->store, error);
    if (!heads)
        return FALSE;
    if (!watch->snapshot || watch->snapshot->edition != nt_watchlists_edition(heads)) {
        NtWatchSnapshot *snapshot = nt_watch_snapshot_load(watch->store, heads, error);
        if (!snapshot)
            return FALSE;
        g_clear_pointer(&watch->snapshot, nt_watch_snapshot_unref);
        watch->snapshot = snapshot;
        watch->generation++;
        watch->older_uses += watch->uses;
        watch->uses = 0;
    }
    watch->current_ms = now_ms;
    watch->outdated = FALSE;
    return TRUE;
}

NtWatchSnapshot *nt_watch_get(NtWatch *watch, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    return refresh(watch, error) ? nt_watch_snapshot_ref(watch->snapshot) : NULL;
}

void nt_watch_outdate(NtWatch *watch)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    watch->outdated = TRUE;
}

gboolean nt_watch_use_begin(NtWatch *watch, NtWatchUse *use, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    if (!refresh(watch, error))
        return FALSE;
    watch->uses++;
    *use = (NtWatchUse){watch, nt_watch_snapshot_ref(watch->snapshot), watch->current_ms,
                        watch->generation};
    return TRUE;
}

gboolean nt_watch_use_check(const NtWatchUse *use, gboolean *overtaken, GError **error)
{
    *overtaken = FALSE;
    if (nt_monotonic_ms() - use->current_ms < NT_WATCH_GRACE_MS)
        return TRUE;
    g_autoptr(NtWatchSnapshot) now = nt_watch_get(use->watch, error);
    *overtaken = now && now->edition != use->snapshot->edition;
    return now != NULL;
}

void nt_watch_use_end(NtWatchUse *use)
{
    NtWatch *watch = g_steal_pointer(&use->watch);
    if (!watch)
        return;
    nt_watch_snapshot_unref(use->snapshot);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    --*(use->generation == watch->generation ? &watch->uses : &watch->older_uses);
}

gboolean nt_watch_older_copies_in_use(NtWatch *watch)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    return watch->older_uses > 0;
}
