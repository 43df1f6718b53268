#include "lib/dispute/clones.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/dispute/withdrawal.h"
#include "lib/table/notes.h"

#include <math.h>

enum {
    EARTH_KM = 6371,
    RECOUNTS_REMEMBERED = 100000,
    RECURRING_DOLLAR_LEN = 10,
    COMPARISONS_PER_COMPACTION = 4096,
};

typedef struct {
    NtNoteRow row;
    guint32 findings; /* of that row, before this one */
} Position;

typedef struct {
    NtTables *tables;
    NtCloneSearch *search;
    NtCloneFunc found;
    gpointer user_data;
    Position start, at;
    gboolean stopped;
    /* Most rows have one sighting, so the first is decoded again only when a second comes. */
    GString *first;
    /* NtRecord: the row's later sightings, the nearest last. One stands for all that are alike. */
    GArray *later;
    GStringChunk *bytes;
    guint compared;
    GHashTable *recounts; /* by reference */
    GError *error;
} Hunt;

static gboolean share(const NtRecord *a, const NtRecord *b, NtText field)
{
    return nt_slice_equal(a->text[field], b->text[field]);
}

static gboolean has_both(const NtRecord *a, const NtRecord *b, NtText field)
{
    return a->text[field].len && b->text[field].len;
}

static gboolean are_one_note(const NtRecord *a, const NtRecord *b)
{
    return share(a, b, NT_TEXT_CURRENCY) && share(a, b, NT_TEXT_VALUE) &&
           (share(a, b, NT_TEXT_EDITION) || !has_both(a, b, NT_TEXT_EDITION));
}

static gboolean is_in(const NtRecord *record, const char *currency)
{
    return nt_slice_equal(record->text[NT_TEXT_CURRENCY], nt_slice_of_text(currency));
}

static const char *doubt_about(const NtRecord *a, const NtRecord *b)
{
    if (is_in(a, "INR") || is_in(a, "JPY"))
        return "real notes of this currency share serials";
    gboolean recurs = is_in(a, "GBP") || is_in(a, "CAD") ||
                      (is_in(a, "USD") && a->serial.len == RECURRING_DOLLAR_LEN);
    return recurs && !has_both(a, b, NT_TEXT_EDITION)
               ? "serials recur in other editions, and an edition is not known"
               : NULL;
}

static gboolean read_angle(const json_t *branch, const char *name, double *radians)
{
    const json_t *angle = json_object_get(branch, name);
    *radians = json_number_value(angle) * G_PI / 180;
    return json_is_number(angle);
}

static double kilometres_between(const NtAtlas *atlas, const NtRecord *a, const NtRecord *b)
{
    double north[2], east[2];
    for (guint i = 0; i < 2; i++) {
        NtSlice name = (i ? b : a)->text[NT_TEXT_BRANCH];
        const json_t *branch =
            json_object_getn(nt_atlas_branches(atlas), (const char *)name.data, name.len);
        if (!read_angle(branch, "latitude", &north[i]) ||
            !read_angle(branch, "longitude", &east[i]))
            return -1;
    }
    double haversine = pow(sin((north[1] - north[0]) / 2), 2) +
                       cos(north[0]) * cos(north[1]) * pow(sin((east[1] - east[0]) / 2), 2);
    return 2 * EARTH_KM * asin(sqrt(MIN(haversine, 1)));
}

static gboolean is_wanted(const NtFilter *filter, NtRecord first, NtRecord second)
{
    return nt_filter_apply(filter, &first) || nt_filter_apply(filter, &second);
}

/* A repeat that was booked was paid twice. With nothing booked, a recount repeats most notes. */
static gboolean is_recount(Hunt *hunt, const NtRecord *record)
{
    g_autofree char *reference = nt_withdrawal_reference(record);
    gpointer known;
    if (g_hash_table_lookup_extended(hunt->recounts, reference, NULL, &known))
        return known != NULL;
    g_autoptr(NtWithdrawal) payout =
        nt_withdrawal_find(hunt->tables, hunt->search->filter->atlas, reference, &hunt->error);
    if (!payout)
        return TRUE;
    guint distinct = payout->notes - payout->repeated;
    gboolean recounted = payout->booked && payout->sum_is_known
                             ? payout->sum + payout->repeated_sum > payout->booked
                             : distinct > 1 && payout->repeated * 2 > distinct;
    if (g_hash_table_size(hunt->recounts) == RECOUNTS_REMEMBERED)
        g_hash_table_remove_all(hunt->recounts);
    g_hash_table_insert(hunt->recounts, g_steal_pointer(&reference), recounted ? hunt : NULL);
    return recounted;
}

/* `first` and `second` are as reported, so that the filter knows a device by either name. */
static void report(Hunt *hunt, const NtRecord *first, const NtRecord *second, NtClone clone)
{
    NtCloneSearch *search = hunt->search;
    if (hunt->stopped || !is_wanted(search->filter, *first, *second) ||
        (clone.is_in_one_payout && is_recount(hunt, clone.first)))
        return;
    clone.doubt = doubt_about(first, second);
    gboolean was_given = nt_note_row_compare(&hunt->at.row, &hunt->start.row) == 0 &&
                         hunt->at.findings < hunt->start.findings;
    if (clone.doubt && !search->with_doubtful) {
        search->doubtful_left_out += !was_given;
        return;
    }
    if (!first->text[NT_TEXT_CURRENCY].len || !first->text[NT_TEXT_VALUE].len)
        clone.doubt = "the currency or value is not known";
    hunt->stopped = !was_given && !hunt->found(&clone, hunt->user_data);
    hunt->at.findings += !hunt->stopped;
}

static gboolean are_one_payout(const NtRecord *first, const NtRecord *second)
{
    gint64 pause_ms = first->text[NT_TEXT_TRANSACTION].len ? NT_TRANSACTION_PAUSE_MS : 0;
    return share(first, second, NT_TEXT_TRANSACTION) &&
           second->time_ms - first->time_ms <= pause_ms &&
           (pause_ms || share(first, second, NT_TEXT_ACCOUNT));
}

static gboolean is_too_fast(const NtCloneSearch *search, NtClone *clone)
{
    if (share(clone->first, clone->second, NT_TEXT_BRANCH) ||
        share(clone->first, clone->second, NT_TEXT_DEVICE))
        return FALSE;
    clone->kilometres = kilometres_between(search->filter->atlas, clone->first, clone->second);
    clone->seconds_needed = clone->kilometres < 0
                                ? (gint64)search->minutes * 60
                                : (gint64)(clone->kilometres / (double)search->speed_kmh * 3600);
    return clone->second->time_ms - clone->first->time_ms < clone->seconds_needed * 1000;
}

static gboolean are_alike(const NtRecord *a, const NtRecord *b)
{
    return are_one_note(a, b) && share(a, b, NT_TEXT_EDITION) && share(a, b, NT_TEXT_DEVICE) &&
           share(a, b, NT_TEXT_BRANCH) && nt_record_is_payout(a) == nt_record_is_payout(b);
}

/* Compares a sighting with the note's next one at any branch, and its next payout by the device. */
static void compare_with_later(Hunt *hunt, NtRecord reported)
{
    const NtAtlas *atlas = hunt->search->filter->atlas;
    NtRecord first = reported;
    nt_atlas_resolve(atlas, &first);
    gboolean seeks_branch = first.text[NT_TEXT_BRANCH].len > 0;
    gboolean seeks_payout = nt_record_is_payout(&first);
    for (guint i = hunt->later->len; i-- > 0 && !hunt->error;) {
        const NtRecord *later = &g_array_index(hunt->later, NtRecord, i);
        if (!are_one_note(&first, later))
            continue;
        NtRecord second = *later;
        nt_atlas_resolve(atlas, &second);
        NtClone clone = {.first = &first, .second = &second, .kilometres = -1};
        if (seeks_branch && second.text[NT_TEXT_BRANCH].len) {
            seeks_branch = FALSE;
            if (is_too_fast(hunt->search, &clone))
                report(hunt, &reported, later, clone);
        }
        if (seeks_payout && nt_record_is_payout(&second) &&
            share(&first, &second, NT_TEXT_DEVICE)) {
            seeks_payout = FALSE;
            clone.is_in_one_payout = TRUE;
            if (are_one_payout(&first, &second))
                report(hunt, &reported, later, clone);
        }
        if (are_alike(&reported, later))
            g_array_remove_index(hunt->later, i);
    }
    nt_record_keep(&reported, hunt->bytes);
    g_array_append_val(hunt->later, reported);
}

/* Lets go of the texts of sightings that others have replaced. */
static void compact(Hunt *hunt)
{
    g_autoptr(GStringChunk) old = hunt->bytes;
    hunt->bytes = g_string_chunk_new(4096);
    for (guint i = 0; i < hunt->later->len; i++)
        nt_record_keep(&g_array_index(hunt->later, NtRecord, i), hunt->bytes);
}

static gboolean take_sighting(const NtSighting *sighting, gpointer user_data)
{
    Hunt *hunt = user_data;
    const NtRecord *record = &sighting->record;
    if (record->time_ms == NT_TIME_UNKNOWN || record->outcome == NT_OUTCOME_REJECTED)
        return TRUE;
    if (nt_note_row_compare(&hunt->at.row, &sighting->row) != 0) {
        hunt->at = (Position){sighting->row, 0};
        g_array_set_size(hunt->later, 0);
        nt_put_slice(g_string_truncate(hunt->first, 0), sighting->qualifier);
        return TRUE;
    }
    if (hunt->later->len == 0) {
        NtSighting first;
        if (!nt_sighting_load(hunt->tables, sighting->row.bytes, nt_slice_of_buffer(hunt->first),
                              &first, &hunt->error))
            return FALSE;
        g_array_append_val(hunt->later, first.record);
    }
    if (++hunt->compared % COMPARISONS_PER_COMPACTION == 0)
        compact(hunt);
    compare_with_later(hunt, *record);
    return !hunt->stopped && !hunt->error;
}

gboolean nt_clones_find(NtTables *tables, NtCloneSearch *search, const char *position,
                        NtCloneFunc found, gpointer user_data, char **next, GError **error)
{
    Hunt hunt = {.tables = tables, .search = search, .found = found, .user_data = user_data};
    if (position && !nt_unhex(position, &hunt.start, sizeof hunt.start))
        return nt_fail(error, NT_ERROR_INVALID, "the position is not one that this query gave");
    g_autoptr(GString) first = hunt.first = g_string_new(NULL);
    g_autoptr(GArray) later = hunt.later = g_array_new(FALSE, FALSE, sizeof(NtRecord));
    g_autoptr(GHashTable) recounts = hunt.recounts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    hunt.bytes = g_string_chunk_new(4096);
    NtScan scan = {.start = nt_slice(&hunt.start.row, position ? sizeof hunt.start.row : 0)};
    gboolean read = nt_notes_scan(tables, NT_FAMILY_NOTES, &scan, take_sighting, &hunt, error);
    g_string_chunk_free(hunt.bytes);
    *next = hunt.stopped ? nt_hex(&hunt.at, sizeof hunt.at) : NULL;
    return nt_pass_on(read, hunt.error, error);
}
