#include "lib/dispute/elsewhere.h"

#include "lib/base/error.h"
#include "lib/query/trace.h"

enum {
    EXHIBITS_MAX = 100,
    NEARBY_MS = 10 * NT_MINUTE_MS,
    STRAY_MS = 12 * NT_HOUR_MS,
};

typedef struct {
    NtDisputed *note;
    const NtWithdrawal *withdrawal;
    NtElsewhere *elsewhere;
    GHashTable *seen; /* the identities (GBytes) of the withdrawal's records and of those found */
    GBytes *sought;
    GError *error;
} Search;

static GBytes *identity_of(const NtRecord *record)
{
    NtFingerprint identity = nt_record_fingerprint(record);
    identity.low += record->ordinal;
    return g_bytes_new(&identity, sizeof identity);
}

static gboolean shares(const Search *search, const NtRecord *record, NtText field)
{
    return record->text[field].len &&
           nt_slice_equal(record->text[field], search->withdrawal->head.text[field]);
}

static gboolean is_on_device(const Search *search, const NtRecord *record)
{
    return nt_slice_equal(nt_record_device(search->note->atlas, record),
                          search->withdrawal->head.text[NT_TEXT_DEVICE]);
}

static gboolean is_within(const NtWithdrawal *withdrawal, const NtRecord *record, gint64 span_ms)
{
    return record->time_ms == NT_TIME_UNKNOWN || withdrawal->head.time_ms == NT_TIME_UNKNOWN ||
           (record->time_ms >= withdrawal->first_ms - span_ms &&
            record->time_ms <= withdrawal->last_ms + span_ms);
}

static gboolean is_related(const Search *search, const NtRecord *record, NtMatch match)
{
    const NtWithdrawal *withdrawal = search->withdrawal;
    if (!withdrawal || record->outcome || nt_disputed_differs(search->note, record) ||
        (record->event != NT_EVENT_WITHDRAWAL && record->event != NT_EVENT_COUNT))
        return FALSE;
    gboolean on_device = is_on_device(search, record);
    if (shares(search, record, NT_TEXT_TRANSACTION) && (on_device || match != NT_MATCH_NEAR))
        return TRUE;
    if (shares(search, record, NT_TEXT_ACCOUNT) && match != NT_MATCH_NEAR)
        return TRUE;
    gboolean are_told_apart =
        record->text[NT_TEXT_TRANSACTION].len && withdrawal->head.text[NT_TEXT_TRANSACTION].len;
    return on_device && !are_told_apart && is_within(withdrawal, record, NEARBY_MS);
}

/* Whether the record is new, and there is room to show it. */
static gboolean tally(Search *search, const NtRecord *record, NtMatch match)
{
    NtElsewhere *elsewhere = search->elsewhere;
    if (search->error || !g_hash_table_add(search->seen, identity_of(record)))
        return FALSE;
    elsewhere->is_related |= is_related(search, record, match);
    elsewhere->is_paid |= match == NT_MATCH_EXACT && nt_record_is_payout(record) &&
                          !nt_disputed_differs(search->note, record);
    return ++elsewhere->count <= EXHIBITS_MAX;
}

static void take_neighbour(const NtEntry *entry, gpointer user_data)
{
    Search *search = user_data;
    const NtRecord *record = &entry->record;
    g_autoptr(GBytes) identity = identity_of(record);
    if (g_hash_table_contains(search->seen, identity))
        return;
    search->elsewhere->has_strays |=
        nt_record_is_payout(record) && shares(search, record, NT_TEXT_TRANSACTION) &&
        is_on_device(search, record) && is_within(search->withdrawal, record, STRAY_MS);
    NtMatch match = nt_disputed_match(search->note, &record->serial);
    if (match != NT_MATCH_NONE && is_related(search, record, match) && tally(search, record, match))
        nt_disputed_exhibit(search->note, entry, search->elsewhere->exhibits, &search->error);
}

static gboolean exhibit_sought(GArray *entries, gint32 hour G_GNUC_UNUSED, gpointer user_data,
                               GError **error)
{
    Search *search = user_data;
    for (guint i = 0; i < entries->len; i++) {
        const NtEntry *entry = &g_array_index(entries, NtEntry, i);
        g_autoptr(GBytes) identity = identity_of(&entry->record);
        if (g_bytes_equal(identity, search->sought))
            return nt_disputed_exhibit(search->note, entry, search->elsewhere->exhibits, error);
    }
    return TRUE;
}

/* Only the journal has the time received and the image. */
static gboolean take_traced(const NtSighting *sighting, NtMatch match, gpointer user_data)
{
    Search *search = user_data;
    const NtRecord *record = &sighting->record;
    if (nt_serial_unread(&record->serial) == record->serial.len || !tally(search, record, match))
        return !search->error;
    g_autoptr(GBytes) identity = search->sought = identity_of(record);
    gint32 hour = nt_hour_of(record->time_ms);
    return nt_hours_read(search->note->tables, record->text[NT_TEXT_DEVICE], hour, hour,
                         exhibit_sought, search, &search->error);
}

/* The journal also has the heavily unread captures and the misreads that a trace leaves out. */
static gboolean read_neighbours(Search *search, GError **error)
{
    const NtWithdrawal *withdrawal = search->withdrawal;
    NtTables *tables = search->note->tables;
    for (guint i = 0; i < withdrawal->entries->len; i++)
        g_hash_table_add(search->seen,
                         identity_of(&g_array_index(withdrawal->entries, NtEntry, i).record));
    g_autofree char *device = nt_slice_dup(withdrawal->head.text[NT_TEXT_DEVICE]);
    NtSlice transaction = withdrawal->head.text[NT_TEXT_TRANSACTION];
    return nt_device_read(tables, search->note->atlas, device, withdrawal->first_ms - NEARBY_MS,
                          withdrawal->last_ms + NEARBY_MS + 1, take_neighbour, search, error) &&
           (!transaction.len || nt_indexed_read(tables, NT_TEXT_TRANSACTION, transaction,
                                                take_neighbour, search, error));
}

gboolean nt_elsewhere_find(NtDisputed *note, const NtWithdrawal *withdrawal, NtElsewhere *elsewhere,
                           GError **error)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Search search = {.note = note, .withdrawal = withdrawal, .elsewhere = elsewhere, .seen = seen};
    g_autoptr(NtPlan) plan = nt_trace_plan(note->tables, &note->serial, FALSE);
    gboolean read = (!withdrawal || read_neighbours(&search, error)) &&
                    nt_plan_run(plan, NULL, take_traced, &search, NULL, error);
    return nt_pass_on(read, search.error, error);
}
