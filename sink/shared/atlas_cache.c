#include "sink/shared/atlas_cache.h"

#include "lib/base/program.h"

enum {
    CHECK_MS = 2000,
    /* In case a sink died between a change and telling of it. */
    RELOAD_MS = 60 * 1000,
};

struct NtAtlasCache {
    NtStore *store;
    GMutex lock;
    NtAtlas *atlas;
    gint64 edition, check_at_ms, reload_at_ms;
};

NtAtlasCache *nt_atlas_cache_new(NtStore *store)
{
    NtAtlasCache *cache = g_new0(NtAtlasCache, 1);
    cache->store = store;
    g_mutex_init(&cache->lock);
    return cache;
}

void nt_atlas_cache_free(NtAtlasCache *cache)
{
    g_clear_pointer(&cache->atlas, nt_atlas_unref);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static gboolean refresh(NtAtlasCache *cache, GError **error)
{
    gint64 now_ms = nt_monotonic_ms(), edition;
    if (!nt_registry_edition(cache->store, "atlas", &edition, error))
        return FALSE;
    if (edition != cache->edition || now_ms >= cache->reload_at_ms) {
        NtAtlas *atlas = nt_atlas_load(cache->store, error);
        if (!atlas)
            return FALSE;
        g_clear_pointer(&cache->atlas, nt_atlas_unref);
        cache->atlas = atlas;
        cache->edition = edition;
        cache->reload_at_ms = now_ms + RELOAD_MS;
    }
    cache->check_at_ms = now_ms + CHECK_MS;
    return TRUE;
}

NtAtlas *nt_atlas_cache_get(NtAtlasCache *cache, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    if (nt_monotonic_ms() >= cache->check_at_ms && !refresh(cache, error))
        return NULL;
    return nt_atlas_ref(cache->atlas);
}

gboolean nt_atlas_cache_outdate(NtAtlasCache *cache, GError **error)
{
    gboolean ok = nt_registry_new_edition(cache->store, "atlas", error);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    cache->check_at_ms = cache->reload_at_ms = 0;
    return ok;
}
