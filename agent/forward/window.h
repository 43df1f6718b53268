/* The blocks at the head of the backlog, and when each is to be sent. Times are monotonic.
 *
 * A 200 only means that a block was handed over, perhaps to a Flume that is far behind or has lost
 * its channel. To tell these apart without flooding it, a block is sent again only when one that
 * was handed over after it has been confirmed. If nothing is confirmed for a while, one block is
 * sent again as a probe: once that is confirmed, it has overtaken all that were lost. */
#pragma once

#include "agent/spool/ledger.h"

enum {
    NT_WINDOW_BLOCKS = 512
};

typedef struct NtWindow NtWindow;

typedef enum {
    NT_SENT_HANDED_OVER,
    NT_SENT_FAILED,   /* through no fault of the block's */
    NT_SENT_REJECTED, /* perhaps for what it is, so others go first */
} NtSent;

/* `probe_ms` is the wait before the first probe. */
NtWindow *nt_window_new(gint64 probe_ms);
void nt_window_free(NtWindow *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtWindow, nt_window_free)

/* Takes the blocks that wait (NtBlockRef), in the order to send them. Any other has arrived. */
void nt_window_update(NtWindow *window, const GArray *waiting, gint64 now_ms);

/* The id of a block to send now, or 0. Follow it with nt_window_sent(). */
gint64 nt_window_take(NtWindow *window, gint64 now_ms);
void nt_window_sent(NtWindow *window, gint64 block, NtSent outcome, gint64 now_ms);

/* Replaces `blocks` (NtBlockRef) with those that a receipt may confirm. */
void nt_window_expected(const NtWindow *window, GArray *blocks);
/* Receipts asked for at `asked_ms` have confirmed all they could: decides what to send again. */
void nt_window_review(NtWindow *window, gint64 asked_ms);
