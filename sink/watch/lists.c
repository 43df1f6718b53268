#include "sink/watch/lists.h"

#include "lib/base/program.h"
#include "sink/watch/list_layout.h"

enum {
    RETIRED_KEPT_MS = 24 * 60 * 60 * 1000
};

json_t *nt_watchlists_read(NtStore *store, GError **error)
{
    json_t *heads = nt_registry_list(store, NT_KIND_WATCHLIST, error);
    for (gsize i = json_array_size(heads); i-- > 0;)
        if (!pages_of(json_array_get(heads, i)))
            json_array_remove(heads, i);
    return heads;
}

json_t *nt_watchlist_read(NtStore *store, const char *name, GError **error)
{
    g_autoptr(json_t) head = NULL;
    return nt_registry_get(store, NT_KIND_WATCHLIST, name, &head, error) &&
                   check_exists(head, name, error)
               ? g_steal_pointer(&head)
               : NULL;
}

gint64 nt_watchlist_count(const json_t *head, const char *what)
{
    gint64 count = 0;
    for (gsize i = 0; i < json_array_size(pages_of(head)); i++)
        count += nt_json_int(json_array_get(pages_of(head), i), what);
    return count;
}

gint64 nt_watchlists_edition(const json_t *heads)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (gsize i = 0; i < json_array_size(heads); i++) {
        const json_t *pages = pages_of(json_array_get(heads, i));
        for (gsize j = 0; j < json_array_size(pages); j++)
            nt_put_slice(ids, nt_slice_of_text(nt_json_text(json_array_get(pages, j), "id")));
    }
    return ids->len ? (gint64)nt_load_be(nt_digest(nt_slice_of_buffer(ids)).bytes, 6) + 1 : 0;
}

GBytes *nt_watchlist_page(NtStore *store, const json_t *page, GError **error)
{
    NtRegistryRow row = row_of(PAGES, page);
    g_autoptr(GBytes) bytes = NULL;
    if (!nt_registry_read(store, &row, &bytes, error))
        return NULL;
    NtCursor in = nt_cursor(bytes ? nt_slice_of_bytes(bytes) : nt_slice(NULL, 0));
    gint64 count = 0;
    for (NtWatchEntry entry; in.left && !in.failed; count++)
        nt_watch_entry_take(&in, &entry);
    if (bytes && !in.failed && count == nt_json_int(page, "entries"))
        return g_steal_pointer(&bytes);
    g_set_error(error, NT_ERROR, NT_ERROR_CORRUPT,
                "a page of a watchlist is missing or damaged; delete the list and add it again");
    return NULL;
}

static gboolean mark_checked(json_t *head, gpointer checked_ids, GError **error G_GNUC_UNUSED)
{
    for (gsize i = 0; i < json_array_size(pages_of(head)); i++) {
        json_t *page = json_array_get(pages_of(head), i);
        if (json_object_get(checked_ids, nt_json_text(page, "id")))
            json_object_set(page, "checked", json_object_get(page, "entries"));
    }
    return TRUE;
}

gboolean nt_watchlist_mark_checked(NtStore *store, const json_t *head, GError **error)
{
    g_autoptr(json_t) ids = json_object();
    for (gsize i = 0; i < json_array_size(pages_of(head)); i++)
        json_object_set_new(ids, nt_json_text(json_array_get(pages_of(head), i), "id"),
                            json_true());
    return nt_registry_edit(store, NT_KIND_WATCHLIST, nt_json_text(head, "name"), mark_checked, ids,
                            error);
}

typedef struct {
    GHashTable *in_use; /* ids: a restore can bring a replaced page back into use */
    NtBatch *expired;
} Sweep;

static gboolean note_expired(const NtCell *cell, gpointer user_data)
{
    Sweep *sweep = user_data;
    NtCursor value = nt_cursor(cell->value);
    if (nt_now_ms() - (gint64)nt_take_be(&value, 8) < RETIRED_KEPT_MS)
        return TRUE;
    g_autoptr(json_t) page =
        json_pack("{so}", "id", nt_json_hex(cell->row.data + NT_REGISTRY_NAME_END, PAGE_ID_BYTES));
    NtSlice none = {0};
    nt_batch_add(sweep->expired, NT_FAMILY_REGISTRY, cell->row.data, none, none);
    if (!g_hash_table_contains(sweep->in_use, nt_json_text(page, "id")))
        nt_batch_add(sweep->expired, NT_FAMILY_REGISTRY, row_of(PAGES, page).bytes, none, none);
    return TRUE;
}

gboolean nt_watchlists_sweep(NtStore *store, GError **error)
{
    g_autoptr(json_t) heads = nt_watchlists_read(store, error);
    g_autoptr(GHashTable) in_use = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < json_array_size(heads); i++) {
        const json_t *pages = pages_of(json_array_get(heads, i));
        for (gsize j = 0; j < json_array_size(pages); j++)
            g_hash_table_add(in_use, (char *)nt_json_text(json_array_get(pages, j), "id"));
    }
    g_autoptr(NtBatch) expired = nt_batch_new();
    NtRegistryRow start = nt_registry_row(NT_KIND_WATCH_PAGE, RETIRED);
    return heads &&
           nt_registry_scan(store, &start, NT_REGISTRY_NAME_END, note_expired,
                            &(Sweep){in_use, expired}, error) &&
           (nt_batch_count(expired, NT_FAMILY_REGISTRY) == 0 ||
            nt_store_remove(store, expired, error));
}
