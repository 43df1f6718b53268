#include "lib/table/series_cell.h"

enum {
    RECOUNT_HOURS_MAX = 256,
    RECOUNT_MARKS_MAX = 100000,
};

void nt_series_mark_dirty(NtBatch *batch, const NtJournalRow *chunk)
{
    /* Each chunk has a mark of its own, so dropping one cannot drop a later chunk's. */
    NtSeriesRow row = nt_series_row(chunk->bytes);
    nt_batch_add(batch, NT_FAMILY_DIRTY_HOURS, row.bytes,
                 nt_slice(chunk->bytes + NT_JOURNAL_PLACE_BYTES - 1, NT_SERIES_DIRTY_BYTES),
                 nt_slice(NULL, 0));
}

typedef struct {
    NtBatch *stale; /* the marks seen, and then the counts that are replaced */
    GArray *places; /* NtJournalRow */
    gboolean more;
    NtSlice latest; /* the qualifier of the count that is being written */
} Recount;

static gboolean take_mark(const NtCell *mark, gpointer user_data)
{
    Recount *recount = user_data;
    GArray *places = recount->places;
    NtJournalRow place = nt_series_place(mark);
    gboolean is_new =
        places->len == 0 ||
        memcmp(&place, &g_array_index(places, NtJournalRow, places->len - 1), sizeof place) != 0;
    recount->more = (is_new && places->len == RECOUNT_HOURS_MAX) ||
                    nt_batch_count(recount->stale, NT_FAMILY_DIRTY_HOURS) == RECOUNT_MARKS_MAX;
    if (recount->more)
        return FALSE;
    if (is_new)
        g_array_append_val(places, place);
    nt_batch_add(recount->stale, NT_FAMILY_DIRTY_HOURS, mark->row.data, mark->qualifier,
                 mark->value);
    return TRUE;
}

static gboolean take_earlier_count(const NtCell *cell, gpointer user_data)
{
    Recount *recount = user_data;
    if (cell->qualifier.len == 0 || cell->qualifier.data[0] != recount->latest.data[0])
        return FALSE;
    if (!nt_slice_equal(cell->qualifier, recount->latest))
        nt_batch_add(recount->stale, NT_FAMILY_SERIES, cell->row.data, cell->qualifier,
                     nt_slice(NULL, 0));
    return TRUE;
}

gboolean nt_series_list_counts(NtStore *store, const NtJournalRow *place, NtBatch *counts,
                               GError **error)
{
    NtSeriesRow row = nt_series_row(place->bytes);
    Recount recount = {.stale = counts,
                       .latest = nt_slice(place->bytes + NT_JOURNAL_PLACE_BYTES - 1, 1)};
    return nt_store_get_from(store, NT_FAMILY_SERIES, row.bytes, recount.latest, take_earlier_count,
                             &recount, error);
}

/* The later count has the lower qualifier, so a stalled sink's count cannot hide it. */
static gboolean recount_hour(NtTables *tables, const NtJournalRow *place, Recount *recount,
                             NtBatch *counts, GError **error)
{
    g_autoptr(GString) value = g_string_new(NULL);
    guint32 records;
    if (!nt_series_count(tables, place->bytes, value, &records, error))
        return FALSE;
    NtSeriesRow row = nt_series_row(place->bytes);
    guint8 qualifier[1 + 4] = {place->bytes[NT_JOURNAL_PLACE_BYTES - 1]};
    nt_store_be(qualifier + 1, G_MAXUINT32 - records, 4);
    recount->latest = nt_slice(qualifier, sizeof qualifier);
    nt_batch_add(counts, NT_FAMILY_SERIES, row.bytes, recount->latest, nt_slice_of_buffer(value));
    return nt_store_get_from(tables->store, NT_FAMILY_SERIES, row.bytes, recount->latest,
                             take_earlier_count, recount, error);
}

gboolean nt_series_recount(NtTables *tables, NtJournalRow *from, gboolean *more, GError **error)
{
    g_autoptr(NtBatch) stale = nt_batch_new(), counts = nt_batch_new();
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(NtJournalRow));
    Recount recount = {.stale = stale, .places = places};
    /* From the start, each round would step over all the marks that were dropped before it. */
    NtSeriesRow start = nt_series_row(from->bytes);
    if (!nt_store_scan(tables->store, NT_FAMILY_DIRTY_HOURS,
                       &(NtScan){.start = nt_slice(&start, sizeof start)}, take_mark, &recount,
                       error))
        return FALSE;
    *more = recount.more;
    if (places->len)
        *from = g_array_index(places, NtJournalRow, places->len - 1);
    for (guint i = 0; i < places->len; i++)
        if (!recount_hour(tables, &g_array_index(places, NtJournalRow, i), &recount, counts, error))
            return FALSE;
    return places->len == 0 || (nt_store_put(tables->store, counts, error) &&
                                nt_store_remove(tables->store, stale, error));
}
