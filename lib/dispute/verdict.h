/* Settles a dispute. docs/disputes.md gives the rules, and docs/api.md the shape of the answer. */
#pragma once

#include "lib/dispute/comparison.h"

/* Compares the note with the withdrawal that `reference` names or, for NULL, that `narrowing`
 * leaves. Returns the evidence, or {"choose": [withdrawals]} if there is a choice to make. The
 * caller frees the result. */
json_t *nt_dispute_settle(NtDisputed *note, const char *reference, const NtFilter *narrowing,
                          GError **error);
