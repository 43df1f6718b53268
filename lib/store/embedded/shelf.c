#include "lib/store/embedded/shelf.h"

#include "lib/base/error.h"
#include "lib/store/embedded/sets/make.h"

#include <glib/gstdio.h>

static NtShelved *shelved_named(const NtEmbedded *store, NtFamily family, char *name)
{
    NtShelved *entry = g_atomic_rc_box_new0(NtShelved);
    entry->family = family;
    entry->name = name;
    entry->path = g_build_filename(store->sets_folder, name, NULL);
    return entry;
}

NtShelved *nt_shelved_new(NtEmbedded *store, NtFamily family)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->shelf_lock);
    return shelved_named(store, family,
                         g_strdup_printf("%s-%012" G_GUINT64_FORMAT, nt_families[family].table,
                                         ++store->last_set_number));
}

static void shelved_clear(gpointer data)
{
    NtShelved *entry = data;
    g_free(entry->name);
    g_free(entry->path);
    g_clear_pointer(&entry->set, nt_cell_set_unref);
}

void nt_shelved_unref(NtShelved *entry)
{
    g_atomic_rc_box_release_full(entry, shelved_clear);
}

GPtrArray *nt_shelved_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)nt_shelved_unref);
}

static gboolean has_file(const NtShelved *entry)
{
    return entry->set && nt_cell_set_bytes(entry->set).len > NT_CELL_SET_MEMORY_BYTES;
}

void nt_shelved_delete_files(const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++)
        if (has_file(entries->pdata[i]))
            g_unlink(((NtShelved *)entries->pdata[i])->path);
}

static NtShelved *load_entry(NtEmbedded *store, NtSlice key, NtSlice value, GError **error)
{
    g_autofree char *name = nt_slice_dup(key);
    for (NtFamily family = 0; family < NT_FAMILIES; family++) {
        const char *table = nt_families[family].table;
        if (!nt_families[family].is_set || !g_str_has_prefix(name, table))
            continue;
        guint64 number = g_ascii_strtoull(name + MIN(strlen(table) + 1, strlen(name)), NULL, 10);
        store->last_set_number = MAX(store->last_set_number, number);
        g_autoptr(NtShelved) entry = shelved_named(store, family, g_steal_pointer(&name));
        g_autoptr(GBytes) bytes = g_bytes_new(value.data, value.len);
        entry->set = value.len ? nt_cell_set_open(bytes, entry->path, error)
                               : nt_cell_set_open_file(entry->path, error);
        return entry->set ? g_steal_pointer(&entry) : NULL;
    }
    g_set_error(error, NT_ERROR, NT_ERROR_CORRUPT, "store %s lists an unknown set", store->path);
    return NULL;
}

static gboolean has_name(gconstpointer entry, gconstpointer name)
{
    return g_str_equal(((const NtShelved *)entry)->name, name);
}

/* Such a file was never acknowledged, or has been merged into another. */
static void delete_unlisted(const NtEmbedded *store)
{
    g_autoptr(GDir) folder = g_dir_open(store->sets_folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(store->sets_folder, name, NULL);
        if (!g_ptr_array_find_with_equal_func(store->shelf, name, has_name, NULL))
            g_unlink(path);
    }
}

gboolean nt_shelf_load(NtEmbedded *store, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->shelf_lock);
    g_ptr_array_set_size(store->shelf, 0);
    rocksdb_iterator_t *list =
        rocksdb_create_iterator_cf(store->db, store->in_order, store->families[NT_COLUMNS_SETS]);
    gboolean ok = TRUE;
    for (rocksdb_iter_seek_to_first(list); ok && rocksdb_iter_valid(list);
         rocksdb_iter_next(list)) {
        NtSlice key, value;
        key.data = (const guint8 *)rocksdb_iter_key(list, &key.len);
        value.data = (const guint8 *)rocksdb_iter_value(list, &value.len);
        NtShelved *entry = load_entry(store, key, value, error);
        if ((ok = entry != NULL))
            g_ptr_array_add(store->shelf, entry);
    }
    char *fault = NULL;
    if (ok)
        rocksdb_iter_get_error(list, &fault);
    rocksdb_iter_destroy(list);
    if (!ok || !nt_embedded_check(store, fault, error))
        return FALSE;
    delete_unlisted(store);
    return TRUE;
}

static void list_entry(NtEmbedded *store, rocksdb_writebatch_t *writes, const NtShelved *entry)
{
    NtSlice bytes = nt_cell_set_bytes(entry->set);
    rocksdb_writebatch_put_cf(writes, store->families[NT_COLUMNS_SETS], entry->name,
                              strlen(entry->name), (const char *)bytes.data,
                              has_file(entry) ? 0 : bytes.len);
}

gboolean nt_shelf_write(NtEmbedded *store, rocksdb_writebatch_t *writes, const GPtrArray *entries,
                        GError **error)
{
    g_mutex_lock(&store->shelf_lock);
    for (guint i = 0; i < entries->len; i++) {
        NtShelved *entry = entries->pdata[i];
        entry->is_pending = TRUE;
        g_ptr_array_add(store->shelf, g_atomic_rc_box_acquire(entry));
        list_entry(store, writes, entry);
        store->last_shelved_us = g_get_monotonic_time();
    }
    g_mutex_unlock(&store->shelf_lock);
    if (!nt_embedded_write(store, writes, error))
        return FALSE;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->shelf_lock);
    for (guint i = 0; i < entries->len; i++)
        ((NtShelved *)entries->pdata[i])->is_pending = FALSE;
    return TRUE;
}

static gboolean check_shelved(NtEmbedded *store, NtShelved *entry, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->shelf_lock);
    return g_ptr_array_find(store->shelf, entry, NULL) ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "store %s was opened again", store->path);
}

gboolean nt_shelf_replace(NtEmbedded *store, const GPtrArray *stale, NtShelved *fresh,
                          GError **error)
{
    g_autoptr(NtEmbeddedUser) user = nt_embedded_enter(store, TRUE, error) ? store : NULL;
    if (!user || !check_shelved(store, stale->pdata[0], error)) {
        g_unlink(fresh->path);
        return FALSE;
    }
    gboolean is_empty = nt_cell_set_cells(fresh->set) == 0;
    g_autoptr(rocksdb_writebatch_t) writes = rocksdb_writebatch_create();
    if (!is_empty)
        list_entry(store, writes, fresh);
    for (guint i = 0; i < stale->len; i++) {
        const char *name = ((NtShelved *)stale->pdata[i])->name;
        rocksdb_writebatch_delete_cf(writes, store->families[NT_COLUMNS_SETS], name, strlen(name));
    }
    /* A write that fails may have been stored, so the files of both sides stay. */
    if (!nt_embedded_write(store, writes, error))
        return FALSE;
    g_mutex_lock(&store->shelf_lock);
    for (guint i = 0; i < stale->len; i++)
        g_ptr_array_remove_fast(store->shelf, stale->pdata[i]);
    if (!is_empty)
        g_ptr_array_add(store->shelf, g_atomic_rc_box_acquire(fresh));
    g_mutex_unlock(&store->shelf_lock);
    nt_shelved_delete_files(stale);
    return TRUE;
}

/* Whoever has seen a write's receipt must also see its notes, and nobody may see them sooner. */
static gboolean is_visible(NtEmbedded *store, const NtShelved *entry, char **fault)
{
    if (!entry->is_pending)
        return TRUE;
    rocksdb_pinnableslice_t *listed =
        rocksdb_get_pinned_cf(store->db, store->in_order, store->families[NT_COLUMNS_SETS],
                              entry->name, strlen(entry->name), fault);
    if (listed)
        rocksdb_pinnableslice_destroy(listed);
    return listed != NULL;
}

GPtrArray *nt_shelf_sets(NtEmbedded *store, NtFamily family, GError **error)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)nt_cell_set_unref);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->shelf_lock);
    char *fault = NULL;
    for (guint i = 0; i < store->shelf->len && !fault; i++) {
        const NtShelved *entry = store->shelf->pdata[i];
        if (entry->family == family && is_visible(store, entry, &fault))
            g_ptr_array_add(sets, nt_cell_set_ref(entry->set));
    }
    return nt_embedded_check(store, fault, error) ? g_steal_pointer(&sets) : NULL;
}

GPtrArray *nt_shelf_entries(NtEmbedded *store, NtFamily family)
{
    GPtrArray *entries = nt_shelved_array_new();
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->shelf_lock);
    for (guint i = 0; i < store->shelf->len; i++) {
        NtShelved *entry = store->shelf->pdata[i];
        if (entry->family == family && !entry->is_pending)
            g_ptr_array_add(entries, g_atomic_rc_box_acquire(entry));
    }
    return entries;
}
