/* Which blocks the store holds: a registry row for each agent, stream and number, and in it a cell
 * for each digest. A receipt is in the last stage of its batch, after the cells that it vouches
 * for. */
#pragma once

#include "lib/block/receipt.h"
#include "lib/store/store.h"

/* With a reason, the cell only tells the agent why the block has no receipt yet. */
void nt_receipts_stage(NtBatch *batch, const NtEnvelope *block, const char *set_aside_reason);

/* Fills the entries of `receipt`, and `more`, from the number `from` on. */
gboolean nt_receipts_read(NtStore *store, const char *agent, const NtStreamId *stream, guint64 from,
                          NtReceipt *receipt, GError **error);

typedef struct {
    guint64 first, last;
} NtNumberRange;

/* Appends to `missing` the ranges within `range` that have no stored block. */
gboolean nt_receipts_find_missing(NtStore *store, const char *agent, const NtStreamId *stream,
                                  NtNumberRange range, GArray *missing, GError **error);

/* Appends to `streams` the NtStreamId of each stream in which the agent has sent a block. */
gboolean nt_receipts_list_streams(NtStore *store, const char *agent, GArray *streams,
                                  GError **error);

/* Reads the whole stream. */
gboolean nt_receipts_highest(NtStore *store, const char *agent, const NtStreamId *stream,
                             guint64 *highest, GError **error);
