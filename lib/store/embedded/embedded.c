#include "lib/base/error.h"
#include "lib/base/folder.h"
#include "lib/store/embedded/options.h"
#include "lib/store/embedded/shelf.h"

#include <errno.h>
#include <glib/gstdio.h>

gboolean nt_embedded_check(const NtEmbedded *store, char *fault, GError **error)
{
    if (!fault)
        return TRUE;
    g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "store %s: %s", store->path, fault);
    rocksdb_free(fault);
    return FALSE;
}

static GPtrArray *list_regions(NtStore *base, NtFamily family, GError **error G_GNUC_UNUSED)
{
    GPtrArray *starts = nt_schema_splits(family, ((NtEmbedded *)base)->scheme);
    g_ptr_array_insert(starts, 0, g_bytes_new(NULL, 0));
    return starts;
}

static void close_store(NtStore *base)
{
    NtEmbedded *store = (NtEmbedded *)base;
    nt_embedded_stop_merging(store);
    nt_embedded_disconnect(store);
    g_ptr_array_unref(store->shelf);
    g_mutex_clear(&store->shelf_lock);
    g_cond_clear(&store->closed);
    g_clear_error(&store->failure);
    g_mutex_clear(&store->gate);
    g_cond_clear(&store->gate_changed);
    for (guint family = 0; family < NT_FAMILIES; family++)
        rocksdb_options_destroy(store->options[family]);
    for (guint i = 0; i < NT_SWAP_LOCKS; i++)
        g_mutex_clear(&store->swap_locks[i]);
    rocksdb_cache_destroy(store->cache);
    rocksdb_writeoptions_destroy(store->synced);
    rocksdb_writeoptions_destroy(store->unsynced);
    rocksdb_readoptions_destroy(store->by_row);
    rocksdb_readoptions_destroy(store->in_order);
    g_free(store->sets_folder);
    g_free(store->path);
    g_free(store);
}

static const NtStoreMethods methods = {
    .put = nt_embedded_put,
    .get = nt_embedded_get,
    .get_from = nt_embedded_get_from,
    .scan = nt_embedded_scan,
    .remove = nt_embedded_remove,
    .swap = nt_embedded_swap,
    .regions = list_regions,
    .alphabet = nt_embedded_alphabet,
    .close = close_store,
};

static NtEmbedded *new_store(const NtEmbeddedOptions *options, NtKeyScheme scheme)
{
    NtEmbedded *store = g_new0(NtEmbedded, 1);
    store->base.methods = &methods;
    store->path = g_strdup(options->path);
    store->sets_folder = g_build_filename(options->path, "sets", NULL);
    store->scheme = scheme;
    store->shelf = nt_shelved_array_new();
    g_mutex_init(&store->shelf_lock);
    g_cond_init(&store->closed);
    g_mutex_init(&store->gate);
    g_cond_init(&store->gate_changed);
    store->cache = rocksdb_cache_create_lru(options->cache_bytes);
    for (guint family = 0; family < NT_FAMILIES; family++)
        store->options[family] = nt_embedded_family_options(family, store->cache);
    for (guint i = 0; i < NT_SWAP_LOCKS; i++)
        g_mutex_init(&store->swap_locks[i]);
    store->unsynced = rocksdb_writeoptions_create();
    store->synced = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_sync(store->synced, 1);
    store->by_row = rocksdb_readoptions_create();
    rocksdb_readoptions_set_prefix_same_as_start(store->by_row, 1);
    store->in_order = rocksdb_readoptions_create();
    rocksdb_readoptions_set_total_order_seek(store->in_order, 1);
    return store;
}

/* RocksDB syncs what is in its folder, but not the folder's own name. A folder that we may not open
 * is not one that we made. */
static void sync_ancestors(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    for (char *end; nt_sync_parent(whole, NULL) && (end = strrchr(whole, '/')) > whole;)
        *end = '\0';
}

NtStore *nt_embedded_open(const NtEmbeddedOptions *options, NtKeyScheme scheme, GError **error)
{
    NtEmbedded *store = new_store(options, scheme);
    g_autoptr(NtStore) base = &store->base;
    if (g_mkdir_with_parents(store->sets_folder, 0700) != 0) {
        g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "store %s: %s", store->path,
                    g_strerror(errno));
        return NULL;
    }
    sync_ancestors(store->sets_folder);
    if (!nt_embedded_connect(store, error) || !nt_embedded_upgrade(store, error))
        return NULL;
    nt_embedded_start_merging(store);
    return g_steal_pointer(&base);
}
