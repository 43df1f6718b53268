#include "sink/watch/lists.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/base/program.h"

#include <xxhash.h>

enum {
    PAGE_BYTES_FULL = 254 * 1024, /* one more entry still fits in 256 KiB */
    PAGE_ID_BYTES = 16,
    LISTS_MAX = 1000,
    RETIRED_KEPT_MS = 24 * 60 * 60 * 1000,
    ATTEMPTS_MAX = 20,
};

/* The rows of pages, and of the times at which they were replaced. */
#define PAGES "pages"
#define RETIRED "retired"

static json_t *pages_of(const json_t *head)
{
    return json_object_get(head, "pages");
}

static NtRegistryRow row_of(const char *family, const json_t *page)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_WATCH_PAGE, family);
    nt_unhex(nt_json_text(page, "id"), row.bytes + NT_REGISTRY_NAME_END, PAGE_ID_BYTES);
    return row;
}

json_t *nt_watchlists_read(NtStore *store, GError **error)
{
    json_t *heads = nt_registry_list(store, NT_KIND_WATCHLIST, error);
    for (gsize i = json_array_size(heads); i-- > 0;)
        if (!pages_of(json_array_get(heads, i)))
            json_array_remove(heads, i);
    return heads;
}

static gboolean check_exists(const json_t *head, const char *name, GError **error)
{
    return pages_of(head) ||
           nt_fail(error, NT_ERROR_NOT_FOUND, "there is no watchlist \"%s\"", name);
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
