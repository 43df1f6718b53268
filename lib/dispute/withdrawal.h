/* Folds a device's journal into withdrawals.
 *
 * A withdrawal is the records of one device and transaction, until an hour passes without one,
 * because machines use their numbers again. Records with no transaction form a run: the same event,
 * card and amount, with no pause above a minute. Counted notes are kept as well, with no direction.
 * A status record with an amount is a booking: a withdrawal that may have no serials. */
#pragma once

#include "lib/dispute/entries.h"
#include "lib/query/filter.h"

enum {
    NT_MINUTE_MS = 60 * 1000,
    NT_RUN_PAUSE_MS = NT_MINUTE_MS,
    NT_TRANSACTION_PAUSE_MS = NT_HOUR_MS,
    NT_MONEY_SCALE = 1000,
};

/* Money is in thousandths. */
typedef struct {
    char *reference;
    /* The first record, resolved, with the card, amount, currency and branch that any gave. */
    NtRecord head;
    gint64 first_ms, last_ms;
    GArray *entries; /* NtEntry as reported, oldest first */
    GStringChunk *bytes;
    gboolean has_direction; /* some record says that it is a withdrawal */
    gboolean may_be_cut;    /* it runs on past what was read */
    guint notes;            /* paid out, or counted where it has no direction */
    guint unread, wholly_unread, repeated, kept_back; /* kept back: rejected or retracted */
    gint64 booked;                                    /* or 0 */
    gint64 sum, repeated_sum; /* of the notes, each serial once; of their repeats */
    gboolean sum_is_known;
    gboolean is_mixed; /* its records disagree on the card or amount, so it may be two */
} NtWithdrawal;

NtWithdrawal *nt_withdrawal_ref(NtWithdrawal *withdrawal);
void nt_withdrawal_unref(NtWithdrawal *withdrawal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtWithdrawal, nt_withdrawal_unref)

static inline gboolean nt_record_is_payout(const NtRecord *record)
{
    return record->event == NT_EVENT_WITHDRAWAL && record->outcome == NT_OUTCOME_NONE;
}

/* Takes a withdrawal that lives until it returns. It `is_certain` unless it lacks the card or the
 * amount that was asked for, and so only may be the one. */
typedef void (*NtWithdrawalFunc)(NtWithdrawal *withdrawal, gboolean is_certain, gpointer user_data);

/* Gives those in the filter's period that fit its device, branch, account and amount, by device and
 * time. It holds one device's day in memory. */
gboolean nt_withdrawals_list(NtTables *tables, const NtFilter *filter, NtWithdrawalFunc found,
                             gpointer user_data, GError **error);

/* A reference stays valid when more of its withdrawal arrives. NT_ERROR_NOT_FOUND if it is not. */
NtWithdrawal *nt_withdrawal_find(NtTables *tables, const NtAtlas *atlas, const char *reference,
                                 GError **error);
/* The reference, for g_free(), of the withdrawal that holds a resolved record. */
char *nt_withdrawal_reference(const NtRecord *record);
