#include "sink/watch/snapshot.h"

#include "lib/watch/builder.h"

static void clear_snapshot(gpointer data)
{
    NtWatchSnapshot *snapshot = data;
    g_clear_pointer(&snapshot->index, nt_watch_index_free);
    g_clear_pointer(&snapshot->bytes, g_bytes_unref);
    g_ptr_array_unref(snapshot->pages);
    g_ptr_array_unref(snapshot->entries);
    g_array_unref(snapshot->entry_of_slot);
}

NtWatchSnapshot *nt_watch_snapshot_ref(NtWatchSnapshot *snapshot)
{
    return g_atomic_rc_box_acquire(snapshot);
}

void nt_watch_snapshot_unref(NtWatchSnapshot *snapshot)
{
    g_atomic_rc_box_release_full(snapshot, clear_snapshot);
}

static gboolean load_list(NtWatchSnapshot *snapshot, NtStore *store, const json_t *head,
                          NtWatchBuilder *builder, GError **error)
{
    const json_t *pages = json_object_get(head, "pages");
    const char *name = nt_json_text(head, "name");
    for (gsize i = 0; i < json_array_size(pages); i++) {
        GBytes *page = nt_watchlist_page(store, json_array_get(pages, i), error);
        if (!page) {
            g_prefix_error(error, "watchlist \"%s\": ", name);
            return FALSE;
        }
        g_ptr_array_add(snapshot->pages, page);
        for (NtCursor in = nt_cursor(nt_slice_of_bytes(page)); in.left;) {
            NtWatchEntry entry;
            g_ptr_array_add(snapshot->entries, (gpointer)nt_watch_entry_take(&in, &entry).data);
            nt_watch_builder_add(builder, name, &entry);
        }
    }
    return TRUE;
}

NtWatchSnapshot *nt_watch_snapshot_load(NtStore *store, const json_t *heads, GError **error)
{
    g_autoptr(NtWatchSnapshot) snapshot = g_atomic_rc_box_new0(NtWatchSnapshot);
    snapshot->edition = nt_watchlists_edition(heads);
    snapshot->pages = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    snapshot->entries = g_ptr_array_new();
    snapshot->entry_of_slot = g_array_new(FALSE, FALSE, sizeof(guint32));

    g_autoptr(NtWatchBuilder) builder = nt_watch_builder_new();
    for (gsize i = 0; i < json_array_size(heads); i++)
        if (!load_list(snapshot, store, json_array_get(heads, i), builder, error))
            return NULL;
    snapshot->bytes = nt_watch_builder_finish(builder, snapshot->edition, snapshot->entry_of_slot);
    if (snapshot->edition && !(snapshot->index = nt_watch_index_new(snapshot->bytes, error)))
        return NULL;
    return g_steal_pointer(&snapshot);
}

NtWatchEntry nt_watch_snapshot_entry(const NtWatchSnapshot *snapshot, guint32 number)
{
    NtWatchEntry entry;
    NtCursor in = {snapshot->entries->pdata[number], G_MAXUINT16, FALSE}; /* checked on loading */
    nt_watch_entry_take(&in, &entry);
    return entry;
}
