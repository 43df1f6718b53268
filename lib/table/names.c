#include "lib/table/names.h"

#include "lib/base/error.h"
#include "lib/table/registry.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SHELF_NAMES = 4096,
    SHELVES = 4096,
    RECENT_CODES = 16384,
    PAGE_BYTES_FULL = 256 * 1024,
};

typedef struct {
    NtNameKind kind;
    guint32 code;
    NtSlice text; /* an owned name's bytes follow the struct */
} Name;

struct NtNames {
    NtStore *store;
    GMutex loading;      /* one thread talks to the store at a time */
    GAsyncQueue *wanted; /* sets of names, so that one page serves all the threads that wait */
    GRWLock index_lock;
    GHashTable *index;
    /* By code. Shelves never move and `next_code` is published last, so readers need no lock. */
    Name **shelves[SHELVES];
    gint next_code;
    gint recent_codes[RECENT_CODES]; /* by hash, so that most lookups take no lock */
};

static guint name_hash(gconstpointer data)
{
    const Name *name = data;
    return (guint)XXH3_64bits(name->text.data, name->text.len) + name->kind;
}

static gboolean name_equal(gconstpointer a, gconstpointer b)
{
    const Name *left = a, *right = b;
    return left->kind == right->kind && nt_slice_equal(left->text, right->text);
}

static Name *name_new(NtNameKind kind, NtSlice text)
{
    Name *name = g_malloc(sizeof *name + text.len);
    *name = (Name){.kind = kind, .text = nt_slice(name + 1, text.len)};
    if (text.len)
        memcpy(name + 1, text.data, text.len);
    return name;
}

GHashTable *nt_name_set_new(void)
{
    return g_hash_table_new_full(name_hash, name_equal, g_free, NULL);
}

void nt_name_set_add(GHashTable *set, NtNameKind kind, NtSlice text)
{
    if (!g_hash_table_contains(set, &(Name){.kind = kind, .text = text}))
        g_hash_table_add(set, name_new(kind, text));
}

NtNames *nt_names_new(NtStore *store)
{
    NtNames *names = g_new0(NtNames, 1);
    names->store = store;
    names->index = nt_name_set_new();
    names->wanted = g_async_queue_new_full((GDestroyNotify)g_hash_table_unref);
    names->next_code = 1;
    g_mutex_init(&names->loading);
    g_rw_lock_init(&names->index_lock);
    return names;
}

void nt_names_free(NtNames *names)
{
    for (guint shelf = 0; shelf < SHELVES; shelf++)
        g_free(names->shelves[shelf]);
    g_hash_table_unref(names->index);
    g_async_queue_unref(names->wanted);
    g_mutex_clear(&names->loading);
    g_rw_lock_clear(&names->index_lock);
    g_free(names);
}

static NtRegistryRow page_row(guint32 first_code)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_NAMES, NULL);
    nt_store_be(row.bytes + NT_REGISTRY_NAME_END, first_code, 4);
    return row;
}

static void shelve(NtNames *names, Name *name)
{
    name->code = (guint32)names->next_code;
    Name ***shelf = &names->shelves[name->code / SHELF_NAMES];
    if (!*shelf)
        *shelf = g_new0(Name *, SHELF_NAMES);
    (*shelf)[name->code % SHELF_NAMES] = name;
    g_atomic_int_inc(&names->next_code);

    g_rw_lock_writer_lock(&names->index_lock);
    g_hash_table_add(names->index, name);
    g_rw_lock_writer_unlock(&names->index_lock);
}

static gboolean load_page(const NtCell *cell, gpointer user_data)
{
    NtNames *names = user_data;
    if (nt_load_be(cell->row.data + NT_REGISTRY_NAME_END, 4) != (guint64)names->next_code)
        return FALSE;
    for (NtCursor in = nt_cursor(cell->value); in.left;) {
        NtNameKind kind = nt_take_byte(&in);
        NtSlice text = nt_take_sized(&in);
        if (in.failed || nt_names_code(names, kind, text) ||
            names->next_code == SHELVES * SHELF_NAMES)
            return FALSE;
        shelve(names, name_new(kind, text));
    }
    return TRUE;
}

static gboolean load_new_pages(NtNames *names, GError **error)
{
    NtRegistryRow start = page_row((guint32)names->next_code);
    return nt_registry_scan(names->store, &start, 1, load_page, names, error);
}

gboolean nt_names_refresh(NtNames *names, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&names->loading);
    return load_new_pages(names, error);
}

static const Name *loaded_name(NtNames *names, guint64 code)
{
    if (code == 0 || code >= (guint64)g_atomic_int_get(&names->next_code))
        return NULL;
    return names->shelves[code / SHELF_NAMES][code % SHELF_NAMES];
}

guint32 nt_names_code(NtNames *names, NtNameKind kind, NtSlice text)
{
    Name wanted = {.kind = kind, .text = text};
    gint *recent = &names->recent_codes[name_hash(&wanted) % RECENT_CODES];
    const Name *name = loaded_name(names, (guint64)g_atomic_int_get(recent));
    if (name && name_equal(name, &wanted))
        return name->code;
    g_rw_lock_reader_lock(&names->index_lock);
    name = g_hash_table_lookup(names->index, &wanted);
    g_rw_lock_reader_unlock(&names->index_lock);
    if (name)
        g_atomic_int_set(recent, (gint)name->code);
    return name ? name->code : 0;
}

gboolean nt_names_text(NtNames *names, guint64 code, NtSlice *text, GError **error)
{
    if (!loaded_name(names, code) && !nt_names_refresh(names, error))
        return FALSE;
    const Name *name = loaded_name(names, code);
    if (!name)
        return nt_fail(error, NT_ERROR_CORRUPT, "the store has no name for code %" G_GUINT64_FORMAT,
                       code);
    *text = name->text;
    return TRUE;
}

GArray *nt_names_list(NtNames *names, NtNameKind kind)
{
    GArray *texts = g_array_new(FALSE, FALSE, sizeof(NtSlice));
    const Name *name;
    for (guint32 code = 1; (name = loaded_name(names, code)); code++)
        if (name->kind == kind)
            g_array_append_val(texts, name->text);
    return texts;
}

/* Returns how many names went on the page. */
static guint fill_page(NtNames *names, GHashTable *set, GString *page)
{
    guint count = 0;
    GHashTableIter wanted;
    const Name *name;
    g_hash_table_iter_init(&wanted, set);
    while (page->len < PAGE_BYTES_FULL &&
           g_hash_table_iter_next(&wanted, (gpointer *)&name, NULL)) {
        if (nt_names_code(names, name->kind, name->text))
            continue;
        nt_put_byte(page, (guint8)name->kind);
        nt_put_sized(page, name->text);
        count++;
    }
    return count;
}

static gboolean store_names(NtNames *names, GHashTable *set, GError **error)
{
    for (;;) {
        g_autoptr(GString) page = g_string_new(NULL);
        gint first_code = names->next_code;
        guint count = fill_page(names, set, page);
        if (count == 0)
            return TRUE;
        if (first_code + count > SHELVES * SHELF_NAMES)
            return nt_fail(error, NT_ERROR_TOO_LARGE,
                           "the store holds its limit of %d devices, branches and note types",
                           SHELVES * SHELF_NAMES);

        /* Whoever wins the swap, the page that is stored is the one that counts. */
        NtRegistryRow row = page_row((guint32)first_code);
        NtCell cell = {.row = nt_slice(&row, sizeof row), .value = nt_slice_of_buffer(page)};
        gboolean swapped;
        if (!nt_store_swap(names->store, NT_FAMILY_REGISTRY, &cell, NULL, &swapped, error) ||
            !load_new_pages(names, error))
            return FALSE;
        if (names->next_code == first_code)
            return nt_fail(error, NT_ERROR_CORRUPT, "the store's page of names is damaged");
    }
}

static void add_name(gpointer name, gpointer value G_GNUC_UNUSED, gpointer set)
{
    nt_name_set_add(set, ((Name *)name)->kind, ((Name *)name)->text);
}

gboolean nt_names_add(NtNames *names, GHashTable *set, GError **error)
{
    GHashTable *copy = nt_name_set_new();
    g_hash_table_foreach(set, add_name, copy);
    g_async_queue_push(names->wanted, copy);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&names->loading);
    g_autoptr(GHashTable) all = nt_name_set_new();
    while ((copy = g_async_queue_try_pop(names->wanted))) {
        g_hash_table_foreach(copy, add_name, all);
        g_hash_table_unref(copy);
    }
    /* Whoever took these from the queue may have failed. */
    g_hash_table_foreach(set, add_name, all);
    return store_names(names, all, error);
}
