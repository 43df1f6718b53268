#include "lib/table/removal.h"

#include "lib/base/error.h"
#include "lib/table/registry.h"
#include "lib/table/series.h"
#include "lib/table/staging.h"

#define NAME "removal"

enum {
    /* For a write of the same chunk that is between its images and its journal. */
    IN_FLIGHT_US = 500 * 1000,
    WRITE_BYTES_FULL = 32 * 1024 * 1024,
};

static void copy_cell(NtBatch *to, NtFamily family, const NtCell *cell)
{
    nt_batch_add(to, family, cell->row.data, cell->qualifier, cell->value);
}

static void copy_families(NtBatch *to, const NtBatch *from, NtFamily first, NtFamily last)
{
    for (NtFamily family = first; family <= last; family++) {
        for (gsize i = 0; i < nt_batch_count(from, family); i++) {
            NtCell cell = nt_batch_cell(from, family, i);
            copy_cell(to, family, &cell);
        }
    }
}

/* The list is one row, whose qualifiers are journal rows. */
static void list_chunks(NtBatch *list, const NtBatch *cells)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_RETENTION, NAME);
    for (gsize i = 0; i < nt_batch_count(cells, NT_FAMILY_JOURNAL); i++)
        nt_batch_add(list, NT_FAMILY_REGISTRY, row.bytes,
                     nt_batch_cell(cells, NT_FAMILY_JOURNAL, i).row, nt_slice(NULL, 0));
}

static gboolean keep_listed(const NtCell *cell, gpointer list)
{
    copy_cell(list, NT_FAMILY_REGISTRY, cell);
    return TRUE;
}

gboolean nt_removal_is_pending(NtStore *store, gboolean *is_pending, GError **error)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_RETENTION, NAME);
    g_autoptr(GBytes) first = NULL;
    gboolean read = nt_registry_read(store, &row, &first, error);
    *is_pending = first != NULL;
    return read;
}

gboolean nt_removal_edition(NtStore *store, gint64 *edition, GError **error)
{
    gboolean is_pending = FALSE;
    gboolean read = nt_registry_edition(store, NAME, edition, error) &&
                    nt_removal_is_pending(store, &is_pending, error);
    if (is_pending)
        *edition = -1;
    return read;
}

gboolean nt_removal_begin(NtTables *tables, NtBatch *cells, GError **error)
{
    g_autoptr(NtBatch) list = nt_batch_new(), derived = nt_batch_new();
    nt_batch_sort(cells);
    list_chunks(list, cells);
    copy_families(derived, cells, NT_FAMILY_NOTES, NT_FAMILY_INDEX);
    return nt_store_put(tables->store, list, error) &&
           nt_registry_new_edition(tables->store, NAME, error) &&
           nt_store_remove(tables->store, derived, error);
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, NT_JOURNAL_PLACE_BYTES);
}

static gboolean remove_in_places(NtStore *store, const NtBatch *cells, NtFamily family,
                                 GArray *places, GError **error)
{
    g_autoptr(NtBatch) doomed = nt_batch_new();
    for (gsize i = 0; i < nt_batch_count(cells, family); i++) {
        NtCell cell = nt_batch_cell(cells, family, i);
        if (g_array_binary_search(places, cell.row.data, compare_places, NULL))
            nt_batch_add(doomed, family, cell.row.data, cell.qualifier, nt_slice(NULL, 0));
    }
    return nt_store_remove(store, doomed, error);
}

gboolean nt_removal_commit(NtTables *tables, const NtBatch *cells, GArray *places, GError **error)
{
    gboolean is_pending;
    if (!nt_removal_is_pending(tables->store, &is_pending, error))
        return FALSE;
    if (!is_pending)
        return nt_fail(error, NT_ERROR_CONFLICT, "another sink has taken over");
    if (!remove_in_places(tables->store, cells, NT_FAMILY_JOURNAL, places, error) ||
        !remove_in_places(tables->store, cells, NT_FAMILY_IMAGES, places, error))
        return FALSE;
    g_usleep(IN_FLIGHT_US);
    return TRUE;
}

typedef struct {
    NtTables *tables;
    GString *rows;        /* of the listed chunks, end to end */
    GHashTable *parts[2]; /* the rows (GBytes) that have records, and that have an arrival */
    NtFamily family;
    NtBatch *cells;
} Settling;

static gboolean note_part(const NtCell *cell, gpointer user_data)
{
    Settling *settling = user_data;
    g_hash_table_add(settling->parts[nt_journal_cell_is_arrival(cell)],
                     g_bytes_new(cell->row.data, cell->row.len));
    return TRUE;
}

static gboolean has_part(const Settling *settling, NtSlice row, gboolean arrival)
{
    g_autoptr(GBytes) key = g_bytes_new_static(row.data, row.len);
    return g_hash_table_contains(settling->parts[arrival], key);
}

static gboolean read_listed(Settling *settling, NtFamily family, NtCellFunc take, GError **error)
{
    settling->family = family;
    return nt_store_get(settling->tables->store, family, (const guint8 *)settling->rows->str,
                        settling->rows->len / NT_JOURNAL_ROW_BYTES, take, settling, error);
}

/* A chunk that arrived again while it was being removed has lost its records or its images. */
static gboolean put_back_arrived(Settling *settling, const NtBatch *cells, GError **error)
{
    g_autoptr(NtBatch) back = nt_batch_new();
    for (NtFamily family = NT_FAMILY_IMAGES; family <= NT_FAMILY_JOURNAL; family++) {
        for (gsize i = 0; i < nt_batch_count(cells, family); i++) {
            NtCell cell = nt_batch_cell(cells, family, i);
            if (!nt_journal_cell_is_arrival(&cell) && has_part(settling, cell.row, TRUE))
                copy_cell(back, family, &cell);
        }
    }
    return nt_store_put(settling->tables->store, back, error);
}

static gboolean take_scrap(const NtCell *cell, gpointer user_data)
{
    Settling *settling = user_data;
    if (!has_part(settling, cell->row, FALSE) || !has_part(settling, cell->row, TRUE))
        nt_batch_add(settling->cells, settling->family, cell->row.data, cell->qualifier,
                     nt_slice(NULL, 0));
    return TRUE;
}

/* A crash may have left part of a chunk. */
static gboolean remove_scraps(Settling *settling, GError **error)
{
    g_autoptr(NtBatch) scraps = settling->cells = nt_batch_new();
    return read_listed(settling, NT_FAMILY_IMAGES, take_scrap, error) &&
           read_listed(settling, NT_FAMILY_JOURNAL, take_scrap, error) &&
           nt_store_remove(settling->tables->store, scraps, error);
}

static gboolean restage(const NtChunk *chunk, gpointer user_data, GError **error)
{
    Settling *settling = user_data;
    g_autoptr(NtBatch) staged = nt_batch_new();
    gboolean whole;
    if (!nt_stage_chunk(settling->tables, chunk, staged, &whole, error))
        return FALSE;
    copy_families(settling->cells, staged, NT_FAMILY_NOTES, NT_FAMILY_DIRTY_HOURS);
    return TRUE;
}

/* The counts go first: a recount would not replace one with a smaller. */
static gboolean forget_counts(NtStore *store, const GArray *places, const NtPace *pace,
                              GError **error)
{
    g_autoptr(NtBatch) counts = nt_batch_new();
    for (guint i = 0; i < places->len; i++)
        if (!pace->go_on(pace->user_data, error) ||
            !nt_series_list_counts(store, &g_array_index(places, NtJournalRow, i), counts, error))
            return FALSE;
    return nt_store_remove(store, counts, error);
}

static gboolean restage_places(Settling *settling, const GArray *places, const NtPace *pace,
                               GError **error)
{
    NtStore *store = settling->tables->store;
    for (guint i = 0; i < places->len;) {
        g_autoptr(NtBatch) cells = settling->cells = nt_batch_new();
        for (; i < places->len && nt_batch_bytes(cells) < WRITE_BYTES_FULL; i++)
            if (!pace->go_on(pace->user_data, error) ||
                !nt_journal_scan_place(store, &g_array_index(places, NtJournalRow, i), restage,
                                       settling, error))
                return FALSE;
        if (!nt_store_put(store, cells, error))
            return FALSE;
    }
    return TRUE;
}

static GHashTable *row_set_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

gboolean nt_removal_settle(NtTables *tables, const NtBatch *cells, const NtPace *pace,
                           GError **error)
{
    g_autoptr(NtBatch) list = nt_batch_new();
    NtRegistryRow list_row = nt_registry_row(NT_KIND_RETENTION, NAME);
    if (cells)
        list_chunks(list, cells);
    else if (!nt_store_get(tables->store, NT_FAMILY_REGISTRY, list_row.bytes, 1, keep_listed, list,
                           error))
        return FALSE;
    nt_batch_sort(list);

    g_autoptr(GString) rows = g_string_new(NULL);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(NtJournalRow));
    const guint8 *last = NULL;
    for (gsize i = 0; i < nt_batch_count(list, NT_FAMILY_REGISTRY); i++) {
        NtSlice row = nt_batch_cell(list, NT_FAMILY_REGISTRY, i).qualifier;
        if (row.len != NT_JOURNAL_ROW_BYTES)
            continue;
        nt_put_slice(rows, row);
        if (!last || compare_places(last, row.data) != 0)
            g_array_append_vals(places, row.data, 1);
        last = row.data;
    }
    g_autoptr(GHashTable) with_records = row_set_new(), with_arrival = row_set_new();
    Settling settling = {.tables = tables, .rows = rows, .parts = {with_records, with_arrival}};
    return (places->len == 0 || (read_listed(&settling, NT_FAMILY_JOURNAL, note_part, error) &&
                                 (cells ? put_back_arrived(&settling, cells, error)
                                        : remove_scraps(&settling, error)) &&
                                 forget_counts(tables->store, places, pace, error) &&
                                 restage_places(&settling, places, pace, error))) &&
           nt_store_remove(tables->store, list, error);
}
