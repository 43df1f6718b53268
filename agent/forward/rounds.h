/* Asks for receipts. A round is one report for each stream and page that needs one; it also audits
 * the kept blocks, or carries a heartbeat, when that is due. Times are monotonic. */
#pragma once

#include "agent/forward/route.h"
#include "agent/forward/window.h"
#include "agent/forward/wire.h"

typedef struct NtRounds NtRounds;

typedef struct {
    NtRoute route;
    gboolean answered; /* at least once, well or badly */
    gboolean audited;  /* every kept block has been checked, and no loss has shown since */
    gboolean heartbeat_wanted;
    gint64 clean_scan_ms;          /* the owner sets this; see nt_coverage_heartbeat() */
    gint64 sink_ms, watch_edition; /* of the last receipt; 0 before the first */
} NtRoundsState;

/* Borrows its arguments. Its requests have a NULL tag. */
NtRounds *nt_rounds_new(NtSpool *spool, NtWire *wire, NtWindow *window);
void nt_rounds_free(NtRounds *rounds);
NtRoundsState *nt_rounds_state(NtRounds *rounds);

/* A block has just been handed over. */
void nt_rounds_expect(NtRounds *rounds, gint64 now_ms);
/* Asks for a heartbeat no later than this. */
void nt_rounds_heartbeat_by(NtRounds *rounds, gint64 due_ms);

/* Starts a report if one is due, and lowers `*wake_ms` to when the next will be. */
gboolean nt_rounds_start(NtRounds *rounds, gint64 now_ms, gint64 *wake_ms, GError **error);
gboolean nt_rounds_finish(NtRounds *rounds, const NtReply *reply, gint64 now_ms, GError **error);
/* Call it after nt_window_update(). */
void nt_rounds_review(NtRounds *rounds);
