/* The watched folders. Files stay in place, and each scan spools what is new in them.
 *
 * A file is read at once as one that may grow. Once it has been quiet for the settle time it is
 * read a last time, and only then can it be refused or found to have bad records. */
#pragma once

#include "agent/settings.h"
#include "agent/spool/spool.h"

typedef struct NtInbox NtInbox;

typedef struct {
    /* All that the inboxes held when the scan began is spooled and nothing is refused, as far as
     * it can concern the device with the agent's own name. */
    gboolean clean;
    gint64 reading_ms; /* the time spent reading and spooling, as against looking */
} NtScanResult;

/* Borrows its arguments. The key salts the hashes under which the spool knows paths. A scan gives
 * up soon after `*cancelled` is set, atomically, by any thread. */
NtInbox *nt_inbox_new(NtSpool *spool, const NtAgentSettings *settings, const NtSigningKey *key,
                      const gint *cancelled, GError **error);
void nt_inbox_free(NtInbox *inbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtInbox, nt_inbox_free)

/* `now_ms` is monotonic. It waits for as long as the spool is full. After a failure, free it. */
gboolean nt_inbox_scan(NtInbox *inbox, gint64 now_ms, NtScanResult *result, GError **error);
