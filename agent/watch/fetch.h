/* Keeps the file `settings->watchlist` at the edition that the sink's receipts name. The file is
 * replaced only by a whole one, and its time of change is when it was last known to be current. */
#pragma once

#include "agent/forward/rounds.h"

typedef struct NtFetch NtFetch;

/* Borrows its arguments. */
NtFetch *nt_fetch_new(const NtAgentSettings *settings, const NtSigningKey *key);
void nt_fetch_free(NtFetch *fetch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtFetch, nt_fetch_free)

/* Does what is due, and waits up to `wait_ms` for a page. It logs a failure and tries again later.
 * Returns whether there is reason to wait for it: work is left, and not every URL has failed. */
gboolean nt_fetch_step(NtFetch *fetch, const NtRoundsState *heard, int wait_ms);
