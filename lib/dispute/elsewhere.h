/* The sightings of a disputed note outside the withdrawal, at any time: clocks go wrong. */
#pragma once

#include "lib/dispute/comparison.h"

typedef struct {
    json_t *exhibits;    /* the caller's array, which gets the first hundred */
    gint64 count;        /* of all */
    gboolean is_paid;    /* the very serial was paid out */
    gboolean is_related; /* some match may be of this withdrawal after all, or of its card */
    gboolean has_strays; /* its transaction has payouts that are undated, or within 12 hours */
} NtElsewhere;

/* `withdrawal` may be NULL. */
gboolean nt_elsewhere_find(NtDisputed *note, const NtWithdrawal *withdrawal, NtElsewhere *elsewhere,
                           GError **error);
