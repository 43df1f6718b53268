/* Adds to, removes from and deletes a watchlist. */
#include "lib/base/program.h"
#include "sink/watch/list_layout.h"

#include <xxhash.h>

enum {
    PAGE_BYTES_FULL = 254 * 1024, /* one more entry still fits in 256 KiB */
    LISTS_MAX = 1000,
    ATTEMPTS_MAX = 20,
};

/* One attempt at a change. */
typedef struct {
    NtStore *store;
    NtListChange *change;
    json_t *before, *pages; /* the head as it was read, and the pages that it is to have */
    NtBatch *written, *retired;
    GString *open; /* the page being filled */
    gint64 open_entries, open_checked;
    GArray *given; /* Given, sorted by hash */
    gboolean overtaken;
} Edit;

typedef struct {
    XXH128_hash_t hash; /* of the identity */
    guint32 number;
} Given;

static XXH128_hash_t hash_of(NtSlice identity)
{
    return XXH3_128bits(identity.data, identity.len);
}

static int by_hash(const void *a, const void *b)
{
    return XXH128_cmp(&((const Given *)a)->hash, &((const Given *)b)->hash);
}

/* Of entries that are given twice, it keeps the first. */
static GArray *index_given(NtSlice entries)
{
    GArray *given = g_array_new(FALSE, FALSE, sizeof(Given));
    NtWatchEntry entry;
    for (NtCursor in = nt_cursor(entries); in.left && !in.failed;) {
        Given one = {hash_of(nt_watch_entry_take(&in, &entry)), given->len};
        g_array_append_val(given, one);
    }
    g_array_sort(given, by_hash); /* stable */
    Given *all = (Given *)given->data;
    guint kept = 0;
    for (guint i = 0; i < given->len; i++)
        if (kept == 0 || by_hash(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    return g_array_set_size(given, kept);
}

static const Given *find_given(const Edit *edit, NtSlice identity)
{
    guint at;
    return g_array_binary_search(edit->given, &(Given){hash_of(identity), 0}, by_hash, &at)
               ? &g_array_index(edit->given, Given, at)
               : NULL;
}

static void close_page(Edit *edit)
{
    if (edit->open_entries == 0)
        return;
    guint8 id[PAGE_ID_BYTES];
    nt_random_bytes(id, sizeof id);
    json_t *page =
        json_pack("{so sI sI}", "id", nt_json_hex(id, sizeof id), "entries",
                  (json_int_t)edit->open_entries, "checked", (json_int_t)edit->open_checked);
    nt_batch_add(edit->written, NT_FAMILY_REGISTRY, row_of(PAGES, page).bytes, nt_slice(NULL, 0),
                 nt_slice_of_buffer(edit->open));
    json_array_append_new(edit->pages, page);
    edit->open_entries = edit->open_checked = 0;
    g_string_truncate(edit->open, 0);
}

static void append_entry(Edit *edit, const NtWatchEntry *entry, gboolean checked)
{
    if (edit->open->len >= PAGE_BYTES_FULL)
        close_page(edit);
    nt_watch_entry_put(edit->open, entry);
    edit->open_checked += checked && edit->open_checked == edit->open_entries;
    edit->open_entries++;
}

static void retire(Edit *edit, const json_t *page)
{
    guint8 now[8];
    nt_store_be(now, (guint64)nt_now_ms(), sizeof now);
    nt_batch_add(edit->retired, NT_FAMILY_REGISTRY, row_of(RETIRED, page).bytes, nt_slice(NULL, 0),
                 nt_slice(now, sizeof now));
}

static gboolean check_room(const Edit *edit, GError **error)
{
    g_autoptr(json_t) heads = nt_watchlists_read(edit->store, error);
    if (!heads)
        return FALSE;
    if (!pages_of(edit->before) && json_array_size(heads) >= LISTS_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "there may be at most %d watchlists", LISTS_MAX);
    gint64 held = 0;
    for (gsize i = 0; i < json_array_size(heads); i++)
        held += nt_watchlist_count(json_array_get(heads, i), "entries");
    return held + edit->change->changed <= NT_WATCH_ENTRIES_MAX ||
           nt_fail(error, NT_ERROR_TOO_LARGE,
                   "watchlists hold at most %d entries in all: they have %" G_GINT64_FORMAT
                   ", and these are %" G_GINT64_FORMAT " more; nothing was added",
                   NT_WATCH_ENTRIES_MAX, held, edit->change->changed);
}

static gboolean plan_add(Edit *edit, GError **error)
{
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    g_autoptr(GBytes) last = NULL;
    NtWatchEntry entry;
    json_t *page = NULL;
    for (gsize i = 0; i < json_array_size(pages_of(edit->before)); i++) {
        page = json_array_get(pages_of(edit->before), i);
        g_clear_pointer(&last, g_bytes_unref);
        if (!(last = nt_watchlist_page(edit->store, page, error)))
            return FALSE;
        json_array_append(edit->pages, page);
        for (NtCursor in = nt_cursor(nt_slice_of_bytes(last)); in.left;) {
            const Given *given = find_given(edit, nt_watch_entry_take(&in, &entry));
            if (given)
                g_hash_table_add(held, GUINT_TO_POINTER(given->number + 1));
        }
    }
    edit->change->changed = edit->given->len - g_hash_table_size(held);
    if (edit->change->changed == 0)
        return TRUE;
    if (!check_room(edit, error))
        return FALSE;

    /* Filling up the last page keeps the head small when entries come one by one. */
    if (last && g_bytes_get_size(last) < PAGE_BYTES_FULL) {
        nt_put_slice(edit->open, nt_slice_of_bytes(last));
        edit->open_entries = nt_json_int(page, "entries");
        edit->open_checked = nt_json_int(page, "checked");
        retire(edit, page);
        json_array_remove(edit->pages, json_array_size(edit->pages) - 1);
    }
    NtCursor in = nt_cursor(edit->change->entries);
    for (guint32 number = 0; in.left; number++)
        if (find_given(edit, nt_watch_entry_take(&in, &entry))->number == number &&
            !g_hash_table_contains(held, GUINT_TO_POINTER(number + 1)))
            append_entry(edit, &entry, FALSE);
    return TRUE;
}

static gboolean is_given_loosely(const Edit *edit, const NtWatchEntry *entry, GString *scratch)
{
    for (guint omitted = 0; omitted < 4; omitted++) {
        NtWatchEntry loose = *entry;
        loose.currency.len *= !(omitted & 1);
        loose.value.len *= !(omitted & 2);
        nt_watch_entry_put_identity(g_string_truncate(scratch, 0), &loose);
        if (find_given(edit, nt_slice_of_buffer(scratch)))
            return TRUE;
    }
    return FALSE;
}

static gboolean plan_remove(Edit *edit, GError **error)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (gsize i = 0; i < json_array_size(pages_of(edit->before)); i++) {
        json_t *page = json_array_get(pages_of(edit->before), i);
        g_autoptr(GBytes) bytes = nt_watchlist_page(edit->store, page, error);
        if (!bytes)
            return FALSE;
        gint64 checked = nt_json_int(page, "checked"), removed_before = edit->change->changed;
        NtWatchEntry entry;
        for (NtCursor in = nt_cursor(nt_slice_of_bytes(bytes)); in.left; checked--) {
            nt_watch_entry_take(&in, &entry);
            if (is_given_loosely(edit, &entry, scratch))
                edit->change->changed++;
            else
                append_entry(edit, &entry, checked > 0);
        }
        if (edit->change->changed > removed_before) {
            retire(edit, page);
            close_page(edit);
        } else {
            json_array_append(edit->pages, page);
            edit->open_entries = edit->open_checked = 0;
            g_string_truncate(edit->open, 0);
        }
    }
    return check_exists(edit->before, edit->change->name, error);
}

static gboolean plan_delete(Edit *edit, GError **error)
{
    for (gsize i = 0; i < json_array_size(pages_of(edit->before)); i++)
        retire(edit, json_array_get(pages_of(edit->before), i));
    edit->change->changed = nt_watchlist_count(edit->before, "entries");
    edit->pages = NULL;
    return check_exists(edit->before, edit->change->name, error);
}

static gboolean swap_head(json_t *head, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    Edit *edit = user_data;
    edit->overtaken = edit->before ? !json_equal(head, edit->before) : json_object_size(head) > 0;
    if (edit->overtaken)
        return TRUE;
    json_object_clear(head);
    json_object_update_new(head, json_pack("{ss ss sI sO*}", "name", edit->change->name, "user",
                                           edit->change->user, "time", (json_int_t)nt_now_ms(),
                                           "pages", edit->pages));
    edit->change->total = nt_watchlist_count(head, "entries");
    return TRUE;
}

static gboolean apply(NtStore *store, NtListChange *change, gboolean (*plan)(Edit *, GError **),
                      GError **error)
{
    /* One change at a time, so that two cannot both take the last of the room. */
    static GMutex changing;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&changing);
    g_autoptr(GArray) given = index_given(change->entries);
    for (guint attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
        g_autoptr(json_t) before = NULL, pages = json_array();
        g_autoptr(NtBatch) written = nt_batch_new(), retired = nt_batch_new();
        g_autoptr(GString) open = g_string_new(NULL);
        if (!nt_registry_get(store, NT_KIND_WATCHLIST, change->name, &before, error))
            return FALSE;
        Edit edit = {store, change, before, pages, written, retired, open, .given = given};
        change->changed = 0;
        change->total = nt_watchlist_count(before, "entries");
        if (!plan(&edit, error))
            return FALSE;
        if (change->changed == 0 && edit.pages)
            return TRUE;
        close_page(&edit);
        if (!nt_store_put(store, written, error) ||
            !nt_registry_edit(store, NT_KIND_WATCHLIST, change->name, swap_head, &edit, error))
            return FALSE;
        if (!edit.overtaken) {
            nt_store_put(store, retired, NULL); /* a failure wastes only space */
            return TRUE;
        }
        nt_store_remove(store, written, NULL);
    }
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "too many writers are changing the watchlist");
}

gboolean nt_watchlist_add(NtStore *store, NtListChange *change, GError **error)
{
    return apply(store, change, plan_add, error);
}

gboolean nt_watchlist_remove(NtStore *store, NtListChange *change, GError **error)
{
    return apply(store, change, plan_remove, error);
}

gboolean nt_watchlist_delete(NtStore *store, NtListChange *change, GError **error)
{
    return apply(store, change, plan_delete, error);
}
