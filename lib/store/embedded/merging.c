/* Rewrites cell sets: merges them in the background so that a read visits few, and removes cells.
 *
 * Small and large sets have a thread each, so that a long merge lets no small ones pile up. */
#include "lib/base/error.h"
#include "lib/base/priority.h"
#include "lib/store/embedded/sets/make.h"
#include "lib/store/embedded/shelf.h"

enum {
    LARGE_CELLS = 1024 * 1024,
    EAGER_CELLS_MAX = 16 * 1024 * 1024,
    SETS_AT_ONCE_MAX = 16,
    /* These bound a merge's memory, and so the size of a set. */
    QUALIFIERS_MAX = 8 * 1024 * 1024,
    QUALIFIER_BYTES_MAX = 1024 * 1024 * 1024,
    BUSY_PAUSE_US = 20 * 1000,
    IDLE_PAUSE_US = 200 * 1000,
    IDLE_AFTER_US = 1000 * 1000,
    FAULT_PAUSE_US = 10 * 1000 * 1000,
    DISTRUST_EVERY_US = 60 * 1000 * 1000,
};

static guint64 cells_of(const NtShelved *entry)
{
    return nt_cell_set_cells(entry->set);
}

static gboolean is_in_lane(const NtShelved *entry, const NtMergeLane *lane)
{
    return (cells_of(entry) >= LARGE_CELLS) == lane->takes_large;
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    guint64 left = cells_of(*(NtShelved *const *)a), right = cells_of(*(NtShelved *const *)b);
    return (left < right) - (left > right);
}

/* How many of `entries` to merge. Under load a cell is rewritten only if its set grows fourfold.
 * At rest more work is spent on having few sets, as long as that is quick. */
static guint worth_merging(NtShelved *const *entries, guint available, gboolean is_idle)
{
    guint64 cells = 0, qualifiers = 0, qualifier_bytes = 0;
    guint count = 0;
    for (; count < MIN(available, SETS_AT_ONCE_MAX); count++) {
        qualifiers += nt_cell_set_qualifiers(entries[count]->set);
        qualifier_bytes += nt_cell_set_qualifier_bytes(entries[count]->set);
        if (qualifiers > QUALIFIERS_MAX || qualifier_bytes > QUALIFIER_BYTES_MAX)
            break;
        cells += cells_of(entries[count]);
    }
    guint64 largest = cells_of(entries[0]);
    if (!is_idle)
        return count >= 5 && cells >= 4 * largest ? count : 0;
    return count >= 2 && 4 * cells >= (cells <= EAGER_CELLS_MAX ? 5 : 8) * largest ? count : 0;
}

static GPtrArray *choose(const NtMergeLane *lane, NtFamily family, gboolean is_idle)
{
    GPtrArray *entries = nt_shelf_entries(lane->store, family);
    for (guint i = entries->len; i-- > 0;)
        if (!is_in_lane(entries->pdata[i], lane) || ((NtShelved *)entries->pdata[i])->is_damaged)
            g_ptr_array_remove_index_fast(entries, i);
    g_ptr_array_sort(entries, largest_first);
    guint count = 0;
    while (entries->len &&
           !(count = worth_merging((NtShelved **)entries->pdata, entries->len, is_idle)))
        g_ptr_array_remove_index(entries, 0);
    g_ptr_array_set_size(entries, (gint)count);
    return entries;
}

static gboolean merge(NtMergeLane *lane, NtFamily family, gboolean is_idle, gboolean *merged,
                      GError **error)
{
    NtEmbedded *store = lane->store;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lane->lock);
    g_autoptr(GPtrArray) stale = choose(lane, family, is_idle);
    if (stale->len == 0)
        return TRUE;
    NtCellSet *sets[SETS_AT_ONCE_MAX];
    for (guint i = 0; i < stale->len; i++)
        sets[i] = ((NtShelved *)stale->pdata[i])->set;
    g_autoptr(NtShelved) fresh = nt_shelved_new(store, family);
    fresh->set = nt_cell_sets_merge(sets, stale->len, fresh->path, &store->closing, error);
    for (guint i = 0; g_error_matches(*error, NT_ERROR, NT_ERROR_CORRUPT) && i < stale->len; i++)
        ((NtShelved *)stale->pdata[i])->is_damaged = !nt_cell_set_is_intact(sets[i]);
    *merged = TRUE;
    return fresh->set && nt_shelf_replace(store, stale, fresh, error);
}

static void distrust_all(NtEmbedded *store)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->shelf_lock);
    for (guint i = 0; i < store->shelf->len; i++)
        nt_cell_set_distrust(((NtShelved *)store->shelf->pdata[i])->set);
}

/* Returns whether nothing has been written of late. */
static gboolean pause_lane(NtEmbedded *store, gint64 pause_us)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->shelf_lock);
    if (pause_us && !g_atomic_int_get(&store->closing))
        g_cond_wait_until(&store->closed, &store->shelf_lock, g_get_monotonic_time() + pause_us);
    return g_get_monotonic_time() - store->last_shelved_us > IDLE_AFTER_US;
}

static gpointer run_lane(gpointer data)
{
    NtMergeLane *lane = data;
    NtEmbedded *store = lane->store;
    nt_thread_give_way();
    for (gint64 pause_us = 0, distrusted_us = 0; !g_atomic_int_get(&store->closing);) {
        gboolean is_idle = pause_lane(store, pause_us), merged = FALSE;
        g_autoptr(GError) fault = NULL;
        for (NtFamily family = 0; family < NT_FAMILIES && !fault; family++)
            if (nt_families[family].is_set)
                merge(lane, family, is_idle, &merged, &fault);
        if (fault && !g_atomic_int_get(&store->closing))
            g_warning("merging is put off: %s", fault->message);
        pause_us = fault ? FAULT_PAUSE_US : merged ? 0 : is_idle ? IDLE_PAUSE_US : BUSY_PAUSE_US;
        if (!lane->takes_large && g_get_monotonic_time() - distrusted_us > DISTRUST_EVERY_US) {
            distrust_all(store);
            distrusted_us = g_get_monotonic_time();
        }
    }
    return NULL;
}

void nt_embedded_start_merging(NtEmbedded *store)
{
    for (guint i = 0; i < G_N_ELEMENTS(store->lanes); i++) {
        NtMergeLane *lane = &store->lanes[i];
        lane->store = store;
        lane->takes_large = i > 0;
        g_mutex_init(&lane->lock);
        lane->thread = g_thread_new("merge", run_lane, lane);
    }
}

void nt_embedded_stop_merging(NtEmbedded *store)
{
    g_mutex_lock(&store->shelf_lock);
    g_atomic_int_set(&store->closing, TRUE);
    g_cond_broadcast(&store->closed);
    g_mutex_unlock(&store->shelf_lock);
    for (guint i = 0; i < G_N_ELEMENTS(store->lanes) && store->lanes[i].thread; i++) {
        g_thread_join(store->lanes[i].thread);
        g_mutex_clear(&store->lanes[i].lock);
    }
}

static gboolean thin_set(NtEmbedded *store, NtShelved *entry, NtCellFunc is_doomed,
                         gpointer user_data, GError **error)
{
    g_autoptr(NtShelved) fresh = nt_shelved_new(store, entry->family);
    g_autoptr(GPtrArray) stale = g_ptr_array_new();
    g_ptr_array_add(stale, entry);
    fresh->set =
        nt_cell_set_without(entry->set, is_doomed, user_data, fresh->path, &store->closing, error);
    return fresh->set && (fresh->set == entry->set || nt_shelf_replace(store, stale, fresh, error));
}

gboolean nt_embedded_thin(NtEmbedded *store, NtFamily family, NtCellFunc is_doomed,
                          gpointer user_data, GError **error)
{
    for (guint i = G_N_ELEMENTS(store->lanes); i-- > 0;)
        g_mutex_lock(&store->lanes[i].lock);
    g_autoptr(GPtrArray) entries = nt_shelf_entries(store, family);
    gboolean ok = TRUE;
    for (NtMergeLane *lane = store->lanes; lane < store->lanes + G_N_ELEMENTS(store->lanes);
         lane++) {
        for (guint i = 0; ok && i < entries->len; i++)
            if (is_in_lane(entries->pdata[i], lane))
                ok = thin_set(store, entries->pdata[i], is_doomed, user_data, error);
        g_mutex_unlock(&lane->lock);
    }
    return ok;
}
