/* Opens the database, and opens it again after a failed write, such as on a full disk.
 *
 * RocksDB would resume by itself, but only opening it again shows whether that write was stored. */
#include "lib/base/error.h"
#include "lib/store/embedded/options.h"
#include "lib/store/embedded/shelf.h"

#include <glib/gstdio.h>

enum {
    ROOM_BYTES = 1024 * 1024,
    /* A read may use the store from its callback, so nobody may wait for it without end. */
    DRAIN_US = 1000 * 1000,
    RETRY_US = 500 * 1000,
};

/* RocksDB 7.8 also aborts if the disk has no room for the start of its text log. */
static gboolean check_room(const NtEmbedded *store, GError **error)
{
    g_autofree char *path = g_build_filename(store->sets_folder, "room", NULL);
    g_autofree char *filler = g_malloc0(ROOM_BYTES);
    g_autoptr(GError) cause = NULL;
    g_file_set_contents_full(path, filler, ROOM_BYTES, G_FILE_SET_CONTENTS_NONE, 0600, &cause);
    g_unlink(path);
    return !cause ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "store %s: %s", store->path, cause->message);
}

gboolean nt_embedded_connect(NtEmbedded *store, GError **error)
{
    if (!check_room(store, error))
        return FALSE;
    rocksdb_options_t *database = nt_embedded_database_options();
    g_auto(GStrv) names = g_new0(char *, NT_COLUMNS + 1);
    const rocksdb_options_t *options[NT_COLUMNS];
    for (guint family = 0; family < NT_FAMILIES; family++) {
        names[family] = g_strjoin(":", nt_families[family].table, nt_families[family].name, NULL);
        options[family] = store->options[family];
    }
    names[NT_COLUMNS_SETS] = g_strdup("sets");
    names[NT_COLUMNS_DEFAULT] = g_strdup("default");
    options[NT_COLUMNS_SETS] = options[NT_COLUMNS_DEFAULT] = database;

    char *fault = NULL;
    store->db =
        rocksdb_open_column_families(database, store->path, NT_COLUMNS, (const char *const *)names,
                                     options, store->families, &fault);
    rocksdb_options_destroy(database);
    if (nt_embedded_check(store, fault, error) && nt_shelf_load(store, error))
        return TRUE;
    nt_embedded_disconnect(store);
    return FALSE;
}

void nt_embedded_disconnect(NtEmbedded *store)
{
    if (!store->db)
        return;
    for (guint i = 0; i < G_N_ELEMENTS(store->families); i++)
        rocksdb_column_family_handle_destroy(store->families[i]);
    g_clear_pointer(&store->db, rocksdb_close);
}

/* While the disk stays full, the old database is kept for reading. */
static void try_reconnecting(NtEmbedded *store)
{
    if (check_room(store, NULL)) {
        store->draining = TRUE;
        gint64 deadline = g_get_monotonic_time() + DRAIN_US;
        while (store->users && g_cond_wait_until(&store->gate_changed, &store->gate, deadline))
            continue;
        if (!store->users) {
            nt_embedded_disconnect(store);
            g_clear_error(&store->failure);
            if (nt_embedded_connect(store, &store->failure))
                g_message("store %s can be written again", store->path);
        }
        store->draining = FALSE;
        g_cond_broadcast(&store->gate_changed);
    }
    store->retry_at_us = g_get_monotonic_time() + RETRY_US;
}

gboolean nt_embedded_enter(NtEmbedded *store, gboolean to_write, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->gate);
    while (store->draining)
        g_cond_wait(&store->gate_changed, &store->gate);
    gboolean needs_more = to_write || !store->db;
    if (store->failure && needs_more && g_get_monotonic_time() >= store->retry_at_us)
        try_reconnecting(store);
    if (store->failure && needs_more) {
        g_propagate_error(error, g_error_copy(store->failure));
        return FALSE;
    }
    store->users++;
    return TRUE;
}

void nt_embedded_leave(NtEmbedded *store)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->gate);
    if (--store->users == 0 && store->draining)
        g_cond_broadcast(&store->gate_changed);
}

gboolean nt_embedded_check_write(NtEmbedded *store, char *fault, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (nt_embedded_check(store, fault, &cause))
        return TRUE;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->gate);
    if (!store->failure)
        store->failure = g_error_copy(cause);
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}
