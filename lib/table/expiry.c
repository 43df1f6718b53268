#include "lib/table/expiry.h"

#include "lib/table/expired.h"
#include "lib/table/staging.h"

enum {
    SURVEY_HOURS_MAX = 1000 * 1000
};

static gboolean is_old(const NtExpiry *expiry, const NtChunk *chunk)
{
    for (guint i = 0; i < chunk->arrivals->len; i++) {
        gint64 stored_ms = g_array_index(chunk->arrivals, NtArrival, i).stored_ms;
        if (stored_ms < expiry->first_run_ms)
            stored_ms = stored_ms ? expiry->clock_set_ms : expiry->first_run_ms;
        if (stored_ms > expiry->until_ms)
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    const NtExpiry *expiry;
    GArray *places; /* NtJournalRow: hours that start with an old chunk */
    NtJournalRow at;
    gboolean has_more;
} Survey;

static gboolean survey_chunk(const NtChunk *chunk, gpointer user_data, GError **error)
{
    Survey *survey = user_data;
    if (memcmp(&survey->at, &chunk->row, NT_JOURNAL_PLACE_BYTES) == 0)
        return TRUE;
    survey->at = chunk->row;
    survey->has_more = survey->places->len == SURVEY_HOURS_MAX;
    if (!survey->has_more && is_old(survey->expiry, chunk))
        g_array_append_val(survey->places, chunk->row);
    return !survey->has_more && survey->expiry->pace.go_on(survey->expiry->pace.user_data, error);
}

typedef struct {
    NtTables *tables;
    const NtExpiry *expiry;
    NtBatch *cells; /* NULL: nothing is staged */
    GArray *hours;  /* gint32, under which readers look for its records; may be NULL */
    guint64 records;
    gboolean is_young, is_spared, is_damaged;
} Hour;

static gboolean weigh_chunk(const NtChunk *chunk, gpointer user_data, GError **error)
{
    Hour *hour = user_data;
    hour->is_young = !is_old(hour->expiry, chunk);
    if (hour->is_young)
        return FALSE;
    NtUnpacker unpacker;
    NtUnpacked unpacked;
    nt_chunk_unpack(chunk, 0, NULL, &unpacker);
    for (; (unpacked = nt_unpacker_next(&unpacker, NULL)) == NT_UNPACKED_RECORD; hour->records++)
        hour->is_spared =
            hour->is_spared || hour->expiry->spares(&unpacker.record, hour->expiry->pace.user_data);
    hour->is_damaged |= unpacked != NT_UNPACKED_END;
    if (hour->hours) {
        gint32 number = nt_hour_of(MAX(nt_record_time(&unpacker.record), 0));
        g_array_append_val(hour->hours, number);
    }
    gboolean whole = TRUE;
    if (hour->cells && !hour->is_spared && !hour->is_damaged &&
        !nt_stage_chunk(hour->tables, chunk, hour->cells, &whole, error))
        return FALSE;
    hour->is_damaged |= !whole;
    return TRUE;
}

static gboolean weigh(Hour *hour, const NtJournalRow *place, GError **error)
{
    return hour->expiry->pace.go_on(hour->expiry->pace.user_data, error) &&
           nt_journal_scan_place(hour->tables->store, place, weigh_chunk, hour, error);
}

/* Counts the hour in `due` if it is to go, which it returns, and else where it belongs. */
static gboolean tally(NtExpiry *expiry, const Hour *hour, NtExpiryCount *due)
{
    if (hour->is_young || (hour->records == 0 && !hour->is_damaged))
        return FALSE;
    NtExpiryCount *count = hour->is_spared    ? &expiry->spared
                           : hour->is_damaged ? &expiry->damaged
                                              : due;
    count->hours++;
    count->records += hour->records;
    return count == due;
}

static guint32 device_of(const GArray *places, guint index)
{
    return (guint32)nt_load_be(g_array_index(places, NtJournalRow, index).bytes + 1, 4);
}

/* Removing the notes takes long, so each hour is weighed once more before its journal goes. */
static gboolean commit(NtTables *tables, NtExpiry *expiry, const NtBatch *cells,
                       const GArray *places, GError **error)
{
    g_autoptr(GArray) confirmed = g_array_new(FALSE, FALSE, sizeof(NtJournalRow));
    g_autoptr(GArray) hours = g_array_new(FALSE, FALSE, sizeof(gint32));
    g_autoptr(NtBatch) marks = nt_batch_new();
    NtExpiryCount due = {0};
    if (!expiry->refresh(expiry->pace.user_data, error))
        return FALSE;
    for (guint i = 0; i < places->len; i++) {
        Hour hour = {.tables = tables, .expiry = expiry, .hours = hours};
        guint hours_before = hours->len;
        if (!weigh(&hour, &g_array_index(places, NtJournalRow, i), error))
            return FALSE;
        if (tally(expiry, &hour, &due))
            g_array_append_val(confirmed, g_array_index(places, NtJournalRow, i));
        else
            g_array_set_size(hours, hours_before);
        if (i + 1 < places->len && device_of(places, i + 1) == device_of(places, i))
            continue;
        NtSlice id;
        if (!nt_names_text(tables->names, device_of(places, i), &id, error))
            return FALSE;
        nt_expired_mark_hours(marks, id, hours);
        g_array_set_size(hours, 0);
    }
    if (due.hours && (!expiry->announce(&due, expiry->pace.user_data, error) ||
                      !nt_store_put(tables->store, marks, error) ||
                      !nt_removal_commit(tables, cells, confirmed, error)))
        return FALSE;
    expiry->expired.hours += due.hours;
    expiry->expired.records += due.records;
    return TRUE;
}

static gboolean run_batch(NtTables *tables, NtExpiry *expiry, const GArray *surveyed, guint *next,
                          GError **error)
{
    g_autoptr(NtBatch) cells = nt_batch_new(), mark = nt_batch_new();
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(NtJournalRow));
    NtExpiryCount unconfirmed = {0};
    if (!expiry->refresh(expiry->pace.user_data, error))
        return FALSE;
    while (*next < surveyed->len && places->len < expiry->batch_hours &&
           nt_batch_bytes(cells) < expiry->batch_bytes) {
        const NtJournalRow *place = &g_array_index(surveyed, NtJournalRow, (*next)++);
        g_autoptr(NtBatch) staged = expiry->is_preview ? NULL : nt_batch_new();
        Hour hour = {.tables = tables, .expiry = expiry, .cells = staged};
        if (!weigh(&hour, place, error))
            return FALSE;
        if (tally(expiry, &hour, staged ? &unconfirmed : &expiry->expired) && staged) {
            nt_batch_absorb(cells, staged);
            g_array_append_vals(places, place, 1);
        }
    }
    nt_expired_mark_until(mark, expiry->until_ms);
    return places->len == 0 ||
           (nt_store_put(tables->store, mark, error) && nt_removal_begin(tables, cells, error) &&
            commit(tables, expiry, cells, places, error) &&
            nt_removal_settle(tables, cells, &expiry->pace, error));
}

gboolean nt_expiry_run(NtTables *tables, NtExpiry *expiry, GError **error)
{
    NtJournalRow start = {0};
    for (gboolean has_more = expiry->until_ms >= expiry->first_run_ms; has_more;) {
        g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(NtJournalRow));
        Survey survey = {.expiry = expiry, .places = places};
        NtScan scan = {.start = nt_slice(&start, NT_JOURNAL_PLACE_BYTES)};
        if (!nt_journal_scan(tables->store, &scan, survey_chunk, &survey, error))
            return FALSE;
        for (guint next = 0; next < places->len;)
            if (!run_batch(tables, expiry, places, &next, error))
                return FALSE;
        start = survey.at;
        has_more = survey.has_more;
    }
    return TRUE;
}
