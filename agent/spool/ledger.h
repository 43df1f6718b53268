/* What the spool knows of delivery: which blocks wait, what to ask, and what a receipt changes. */
#pragma once

#include "agent/spool/spool.h"
#include "lib/block/receipt.h"

typedef struct {
    gint64 id, stream;
    guint64 number;
} NtBlockRef;

/* Replaces `blocks` (NtBlockRef) with the first `limit` that wait: urgent ones, then the oldest.
 * One that the sink has set aside does not wait. */
gboolean nt_ledger_waiting(NtSpool *spool, guint limit, GArray *blocks, GError **error);

/* Replaces `ids` (gint64) with those of the blocks that the sink has set aside, newest first. */
gboolean nt_ledger_set_aside(NtSpool *spool, GArray *ids, GError **error);

/* Fills in the envelope's stream, number and content, which points into `*payload`. That is NULL
 * if the block no longer waits. A payload that does not match its digest is damage. */
gboolean nt_ledger_load(NtSpool *spool, gint64 block, NtEnvelope *envelope, GBytes **payload,
                        GError **error);

/* The range of one stream's numbers that a report asks about. */
typedef struct {
    gint64 stream;
    NtStreamId random;
    gboolean current;
    guint64 from, until;
    gint64 confirmations; /* a block confirmed after this many cannot be missed in the answer */
} NtQuestion;

typedef enum {
    NT_ASK_WITNESSES,   /* the blocks confirmed last: a restored store lacks them */
    NT_ASK_UNCONFIRMED, /* and every unconfirmed block, set aside or not */
    NT_ASK_ALL,         /* every block that is kept */
} NtAskScope;

/* Replaces `questions` (NtQuestion) with one for each stream that needs one, the current stream
 * last and always. They also cover `blocks` (NtBlockRef). */
gboolean nt_ledger_questions(NtSpool *spool, NtAskScope scope, const GArray *blocks,
                             GArray *questions, GError **error);

typedef struct {
    guint confirmed;
    guint set_aside;     /* newly */
    guint missing;       /* confirmed once, and now waiting again */
    gboolean new_stream; /* the sink has blocks that this spool never made */
} NtReceiptEffect;

/* Applies an authentic receipt that answers `question`. */
gboolean nt_ledger_apply(NtSpool *spool, const NtQuestion *question, const NtReceipt *receipt,
                         NtReceiptEffect *effect, GError **error);
/* The highest number that the receipt speaks for. */
guint64 nt_receipt_reach(const NtReceipt *receipt);
