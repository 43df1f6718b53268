#include "sink/shared/directory.h"

#include "lib/base/program.h"

enum {
    FRESH_MS = 2000
};

struct NtDirectory {
    NtStore *store;
    GMutex lock;
    json_t *entries;
    guint64 generation; /* tells that `entries` was emptied while a read was under way */
    gint64 stale_at_ms;
};

NtDirectory *nt_directory_new(NtStore *store)
{
    NtDirectory *directory = g_new0(NtDirectory, 1);
    directory->store = store;
    directory->entries = json_object();
    g_mutex_init(&directory->lock);
    return directory;
}

void nt_directory_free(NtDirectory *directory)
{
    json_decref(directory->entries);
    g_mutex_clear(&directory->lock);
    g_free(directory);
}

static void forget_all(NtDirectory *directory)
{
    json_object_clear(directory->entries);
    directory->generation++;
    directory->stale_at_ms = nt_monotonic_ms() + FRESH_MS;
}

gboolean nt_directory_get(NtDirectory *directory, NtKind kind, const char *name, json_t **entry,
                          GError **error)
{
    g_autofree char *key = g_strdup_printf("%c%s", kind, name);
    g_mutex_lock(&directory->lock);
    if (nt_monotonic_ms() >= directory->stale_at_ms)
        forget_all(directory);
    guint64 generation = directory->generation;
    *entry = json_incref(json_object_get(directory->entries, key));
    g_mutex_unlock(&directory->lock);
    if (*entry)
        return TRUE;

    if (!nt_registry_get(directory->store, kind, name, entry, error))
        return FALSE;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&directory->lock);
    if (*entry && generation == directory->generation)
        json_object_set_nocheck(directory->entries, key, *entry);
    return TRUE;
}

gboolean nt_directory_edit(NtDirectory *directory, NtKind kind, const char *name, NtEditFunc edit,
                           gpointer user_data, GError **error)
{
    gboolean ok = nt_registry_edit(directory->store, kind, name, edit, user_data, error);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&directory->lock);
    forget_all(directory);
    return ok;
}

static gboolean update(json_t *entry, gpointer changes, GError **error G_GNUC_UNUSED)
{
    return json_object_update(entry, changes) == 0;
}

gboolean nt_directory_update(NtDirectory *directory, NtKind kind, const char *name, json_t *changes,
                             GError **error)
{
    return nt_directory_edit(directory, kind, name, update, changes, error);
}
