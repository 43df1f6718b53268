#include "lib/dispute/verdict.h"

#include "lib/base/error.h"
#include "lib/dispute/cassettes.h"
#include "lib/dispute/elsewhere.h"
#include "lib/dispute/wording.h"
#include "lib/query/fleet.h"
#include "lib/table/expired.h"

enum {
    CHOICES_MAX = 200,
    MATCHES_MAX = 200,
    NOTES_LISTED_MAX = 5000,
    EXPIRY_MARGIN_MS = 12 * NT_HOUR_MS, /* as far as stray records are looked for */
    LOSSES = 1 << NT_GAP_BLOCKS_LOST | 1 << NT_GAP_SPOOL_REPLACED | 1 << NT_GAP_FILE_REFUSED,
};

typedef struct {
    NtDisputed *note;
    const NtFleet *fleet;
    const json_t *set_aside;
    const NtFilter *pick; /* what narrowed the list down, if no reference was given */
    const NtWithdrawal *withdrawal;
    json_t *evidence, *reasons;
    gboolean has_expired;
    /* What the withdrawal's notes say. */
    NtMatch paid;
    gboolean was_counted, was_kept_back, has_namesake, has_same_length, has_other_length;
} Trial;

static void give_reason(Trial *trial, gboolean holds, const char *code)
{
    if (holds)
        json_array_append_new(trial->reasons, json_pack("{ss ss}", "code", code, "text",
                                                        nt_dispute_wording(code, NT_ENGLISH)));
}

static const NtFleetDevice *fleet_device(const NtFleet *fleet, NtSlice id)
{
    for (guint i = 0; i < fleet->devices->len; i++) {
        const NtFleetDevice *device = fleet->devices->pdata[i];
        if (nt_slice_equal(id, nt_slice_of_text(device->name)))
            return device;
    }
    return NULL;
}

/* A bit for the reason of each gap that touches the period. */
static guint gaps_in(const NtFleetDevice *device, gint64 from_ms, gint64 to_ms)
{
    guint reasons = device ? 0 : 1U << NT_GAP_UNKNOWN;
    for (guint i = 0; device && i < device->gaps->len; i++) {
        const NtGap *gap = &g_array_index(device->gaps, NtGap, i);
        if (gap->from_ms <= to_ms && (!gap->to_ms || gap->to_ms >= from_ms))
            reasons |= 1U << gap->reason;
    }
    return reasons;
}

/* A block can get its receipt although some of its records were set aside. */
static gboolean has_set_aside(const Trial *trial, const NtFleetDevice *device)
{
    for (gsize i = 0; device && i < json_array_size(trial->set_aside); i++) {
        const json_t *event = json_array_get(trial->set_aside, i);
        if (nt_json_true(event, "signed") &&
            g_strcmp0(nt_json_text(event, "agent"), device->agent) == 0)
            return TRUE;
    }
    return FALSE;
}

/* The device's clock may be wrong, so a loss at the time received counts too. */
static guint gaps_around(const Trial *trial, gint64 from_ms, gint64 to_ms)
{
    const GArray *entries = trial->withdrawal->entries;
    const NtFleetDevice *device =
        fleet_device(trial->fleet, trial->withdrawal->head.text[NT_TEXT_DEVICE]);
    guint reasons = gaps_in(device, from_ms, to_ms);
    gboolean is_unsure = has_set_aside(trial, device);
    for (guint i = 0; i < entries->len; i++) {
        const NtRecord *record = &g_array_index(entries, NtEntry, i).record;
        is_unsure |= record->time_ms == NT_TIME_UNKNOWN;
        reasons |= gaps_in(device, record->received_ms, record->received_ms) & LOSSES;
    }
    return reasons | (is_unsure ? 1U << NT_GAP_UNKNOWN : 0);
}

static gboolean may_be_in_branch(const NtFleetDevice *device, const NtFilter *pick)
{
    const char *branch = nt_device_attribute(device->entry, "branch", pick->from_ms);
    return !branch || nt_slice_equal(nt_slice_of_text(branch), pick->text[NT_TEXT_BRANCH]);
}

/* Whether the customer's withdrawal cannot be another one that is missing. A card or an amount is
 * trusted unless data is known to be lost; a time and a place alone need full coverage. */
static gboolean is_pick_safe(const Trial *trial)
{
    const NtFilter *pick = trial->pick;
    guint harmful =
        pick->text[NT_TEXT_ACCOUNT].len || pick->text[NT_TEXT_AMOUNT].len ? LOSSES : G_MAXUINT;
    for (guint i = 0; !pick->text[NT_TEXT_DEVICE].len && i < trial->fleet->devices->len; i++) {
        const NtFleetDevice *device = trial->fleet->devices->pdata[i];
        if (may_be_in_branch(device, pick) &&
            (gaps_in(device, pick->from_ms, pick->to_ms) & harmful))
            return FALSE;
    }
    return (gaps_around(trial, pick->from_ms, pick->to_ms) & harmful) == 0;
}

static gboolean find_expired_on(Trial *trial, NtSlice device, gint64 from_ms, gint64 to_ms,
                                GError **error)
{
    g_autoptr(GArray) ids = nt_atlas_ids(trial->note->atlas, device);
    return nt_expired_any(trial->note->tables->store, ids, from_ms - EXPIRY_MARGIN_MS,
                          to_ms + EXPIRY_MARGIN_MS, &trial->has_expired, error);
}

/* Retention may have taken part of the withdrawal, or the whole of the customer's own. */
static gboolean find_expired(Trial *trial, GError **error)
{
    const NtWithdrawal *withdrawal = trial->withdrawal;
    const NtFilter *pick = trial->pick;
    gint64 until_ms;
    if (!nt_expired_until(trial->note->tables->store, &until_ms, error))
        return FALSE;
    for (guint i = 0; until_ms && pick && !trial->has_expired && i < trial->fleet->devices->len;
         i++) {
        const NtFleetDevice *device = trial->fleet->devices->pdata[i];
        g_autofree char *named = nt_slice_dup(pick->text[NT_TEXT_DEVICE]);
        if ((pick->text[NT_TEXT_DEVICE].len ? nt_fleet_device_is_named(device, named)
                                            : may_be_in_branch(device, pick)) &&
            !find_expired_on(trial, nt_slice_of_text(device->name), pick->from_ms, pick->to_ms,
                             error))
            return FALSE;
    }
    return !until_ms || !withdrawal ||
           find_expired_on(trial, withdrawal->head.text[NT_TEXT_DEVICE], withdrawal->first_ms,
                           withdrawal->last_ms, error);
}

static void weigh_note(Trial *trial, const NtRecord *record, NtMatch match)
{
    if (nt_disputed_differs(trial->note, record)) {
        trial->has_namesake |= match == NT_MATCH_EXACT;
    } else if (record->outcome) {
        trial->was_kept_back |= match == NT_MATCH_EXACT;
    } else if (record->event == NT_EVENT_WITHDRAWAL) {
        trial->paid = MIN(trial->paid, match);
        *(record->serial.len == trial->note->serial.len ? &trial->has_same_length
                                                        : &trial->has_other_length) = TRUE;
    } else if (record->event == NT_EVENT_COUNT) {
        trial->was_counted |= match != NT_MATCH_NONE;
    }
}

static json_t *listed(const NtRecord *record)
{
    char serial[NT_SERIAL_TEXT_BYTES];
    nt_serial_format(&record->serial, serial);
    g_autofree char *value = nt_slice_dup(record->text[NT_TEXT_VALUE]);
    return json_pack("{ss ss? ss?}", "serial", serial, "value",
                     record->text[NT_TEXT_VALUE].len ? value : NULL, "outcome",
                     record->outcome ? nt_outcome_names[record->outcome] : NULL);
}

/* Exhibits the matches, the best first, and then the unread notes, whose images may tell. */
static gboolean compare_notes(Trial *trial, GError **error)
{
    const NtWithdrawal *withdrawal = trial->withdrawal;
    json_t *matches = json_object_get(trial->evidence, "matches");
    json_t *notes = json_object_get(trial->evidence, "notes");
    NtEvent own = withdrawal->has_direction ? NT_EVENT_WITHDRAWAL : NT_EVENT_COUNT;
    for (NtMatch pass = NT_MATCH_EXACT; pass <= NT_MATCH_NONE; pass++) {
        for (guint i = 0; i < withdrawal->entries->len; i++) {
            const NtEntry *entry = &g_array_index(withdrawal->entries, NtEntry, i);
            const NtRecord *record = &entry->record;
            if (pass == NT_MATCH_EXACT && record->event == own &&
                json_array_size(notes) < NOTES_LISTED_MAX)
                json_array_append_new(notes, listed(record));
            if (!record->serial.len || nt_disputed_match(trial->note, &record->serial) != pass)
                continue;
            weigh_note(trial, record, pass);
            gboolean is_shown =
                pass != NT_MATCH_NONE ||
                (record->image_format && record->event == own && nt_serial_unread(&record->serial));
            if (is_shown && json_array_size(matches) < MATCHES_MAX &&
                !nt_disputed_exhibit(trial->note, entry, matches, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean has_no_serials(const NtWithdrawal *withdrawal)
{
    return withdrawal->notes == withdrawal->wholly_unread &&
           (withdrawal->notes || !withdrawal->kept_back);
}

/* Gives each reason why the note's absence proves nothing, or else the one why it does. */
static gboolean is_absence_proof(Trial *trial, const NtElsewhere *elsewhere)
{
    const NtWithdrawal *withdrawal = trial->withdrawal;
    guint gaps = gaps_around(trial, withdrawal->first_ms - NT_RUN_PAUSE_MS,
                             withdrawal->last_ms + NT_RUN_PAUSE_MS);
    gboolean can_add = withdrawal->booked && withdrawal->sum_is_known;
    gboolean adds_up = can_add && withdrawal->sum == withdrawal->booked && !withdrawal->is_mixed;
    gboolean is_short = can_add && withdrawal->sum < withdrawal->booked;
    gboolean is_blind = has_no_serials(withdrawal);
    give_reason(trial, !withdrawal->has_direction || trial->was_counted, "no-direction");
    give_reason(trial, trial->was_counted, "was-counted");
    give_reason(trial, is_blind, "no-serials");
    give_reason(trial, !is_blind && withdrawal->unread, "not-fully-read");
    give_reason(trial, !is_blind && is_short, "shortfall");
    give_reason(trial, (gaps & 1U << NT_GAP_BLOCKS_LOST) != 0, "blocks-lost");
    give_reason(trial, !is_blind && !adds_up && !is_short && (gaps || elsewhere->has_strays),
                "data-missing");
    give_reason(trial, withdrawal->may_be_cut, "too-long");
    give_reason(trial, !is_blind && trial->has_other_length && !trial->has_same_length,
                "other-length");
    give_reason(trial, elsewhere->is_related, "related-match");
    give_reason(trial, trial->pick && !is_pick_safe(trial), "unconfirmed-pick");
    gboolean is_proof = json_array_size(trial->reasons) == 0;
    give_reason(trial, is_proof, adds_up ? "adds-up" : "vouched-for");
    return is_proof;
}

static const char *judge(Trial *trial, const NtElsewhere *elsewhere)
{
    if (trial->paid != NT_MATCH_NONE) {
        gboolean is_exact = trial->paid == NT_MATCH_EXACT;
        give_reason(trial, TRUE,
                    !is_exact              ? "similar"
                    : trial->was_kept_back ? "also-kept-back"
                                           : "in-withdrawal");
        return is_exact && !trial->was_kept_back ? "paid-out" : "possibly";
    }
    give_reason(trial, !trial->withdrawal, "no-withdrawal");
    give_reason(trial, trial->has_expired, "expired");
    gboolean is_proof = trial->withdrawal && is_absence_proof(trial, elsewhere);
    give_reason(trial, trial->was_kept_back, "kept-back");
    return is_proof ? "not-paid-out" : "cannot-tell";
}

static gboolean check_cassettes(Trial *trial, const NtFilter *narrowing, GError **error)
{
    const NtWithdrawal *withdrawal = trial->withdrawal;
    NtRecord place = {.time_ms = narrowing->from_ms, .text = {narrowing->text[NT_TEXT_DEVICE]}};
    if (withdrawal ? !has_no_serials(withdrawal) : !place.text[NT_TEXT_DEVICE].len)
        return TRUE;
    g_autofree char *device =
        nt_slice_dup(withdrawal ? withdrawal->head.text[NT_TEXT_DEVICE]
                                : nt_record_device(trial->note->atlas, &place));
    json_t *cassettes = nt_cassettes_check(
        trial->note, device, withdrawal ? withdrawal->first_ms : narrowing->from_ms,
        withdrawal ? withdrawal->last_ms + 1 : narrowing->to_ms, error);
    return json_object_set_new(trial->evidence, "cassettes", cassettes) == 0;
}

static json_t *text_or_null(NtSlice text)
{
    return text.len ? json_stringn((const char *)text.data, text.len) : json_null();
}

static json_t *hold_trial(Trial *trial, const NtFilter *narrowing, GError **error)
{
    NtDisputed *note = trial->note;
    const NtWithdrawal *withdrawal = trial->withdrawal;
    char serial[NT_SERIAL_TEXT_BYTES];
    nt_serial_format(&note->serial, serial);
    g_autoptr(json_t) evidence = trial->evidence =
        json_pack("{ss so so so? s[] s[] s[] s[] sn}", "serial", serial, "currency",
                  text_or_null(note->currency), "value", text_or_null(note->value), "withdrawal",
                  withdrawal ? nt_withdrawal_json(withdrawal, TRUE) : NULL, "reasons", "matches",
                  "notes", "elsewhere", "cassettes");
    trial->reasons = json_object_get(evidence, "reasons");
    NtElsewhere elsewhere = {.exhibits = json_object_get(evidence, "elsewhere")};
    if ((withdrawal && !compare_notes(trial, error)) || !check_cassettes(trial, narrowing, error) ||
        !nt_elsewhere_find(note, withdrawal, &elsewhere, error) || !find_expired(trial, error))
        return NULL;
    const char *verdict = judge(trial, &elsewhere);
    give_reason(trial, trial->has_namesake, "different-note");
    give_reason(trial, elsewhere.is_paid && trial->paid != NT_MATCH_EXACT, "paid-elsewhere");
    json_object_update_new(evidence, json_pack("{ss ss sI}", "verdict", verdict, "text",
                                               nt_dispute_wording(verdict, NT_ENGLISH),
                                               "elsewhere_in_all", (json_int_t)elsewhere.count));
    return g_steal_pointer(&evidence);
}

typedef struct {
    json_t *rows;
    gint64 count, certain;
    NtWithdrawal *first_certain;
} Choice;

static void offer(NtWithdrawal *withdrawal, gboolean is_certain, gpointer user_data)
{
    Choice *choice = user_data;
    if (++choice->count <= CHOICES_MAX)
        json_array_append_new(choice->rows, nt_withdrawal_json(withdrawal, is_certain));
    if (is_certain && choice->certain++ == 0)
        choice->first_certain = nt_withdrawal_ref(withdrawal);
}

json_t *nt_dispute_settle(NtDisputed *note, const char *reference, const NtFilter *narrowing,
                          GError **error)
{
    /* Coverage must be older than the read that it vouches for. */
    g_autoptr(NtFleet) fleet = nt_fleet_load(note->tables, error);
    g_autoptr(json_t) set_aside =
        fleet ? nt_registry_list(note->tables->store, NT_KIND_SET_ASIDE, error) : NULL;
    if (!set_aside)
        return NULL;
    Trial trial = {.note = note, .fleet = fleet, .set_aside = set_aside, .paid = NT_MATCH_NONE};
    g_autoptr(NtWithdrawal) withdrawal = NULL;
    if (reference) {
        trial.withdrawal = withdrawal =
            nt_withdrawal_find(note->tables, note->atlas, reference, error);
        gint64 until_ms;
        if (!withdrawal && nt_expired_until(note->tables->store, &until_ms, NULL) && until_ms &&
            error && (*error)->code == NT_ERROR_NOT_FOUND)
            g_prefix_error(error, "retention may have deleted it: ");
        return withdrawal ? hold_trial(&trial, narrowing, error) : NULL;
    }
    g_autoptr(json_t) rows = json_array();
    Choice choice = {.rows = rows};
    gboolean is_listed = nt_withdrawals_list(note->tables, narrowing, offer, &choice, error);
    trial.withdrawal = withdrawal = choice.first_certain;
    if (!is_listed)
        return NULL;
    /* Only the card singles one out from others that may be the customer's. */
    gboolean has_card = narrowing->text[NT_TEXT_ACCOUNT].len > 0;
    if (choice.count && (choice.certain != 1 || (choice.count > 1 && !has_card)))
        return json_pack("{sO sI}", "choose", rows, "choose_in_all", (json_int_t)choice.count);
    trial.pick = narrowing;
    return hold_trial(&trial, narrowing, error);
}
