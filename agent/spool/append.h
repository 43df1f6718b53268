/* Adding to the spool, and making room in it. Blocks and the source positions that they reach
 * commit together, so a position never runs ahead of its records. */
#pragma once

#include "agent/spool/spool.h"

typedef struct {
    guint8 bytes[16];
} NtContentHash;

/* How much of an input is spooled. Inputs are known by their content, never by name. */
typedef struct {
    NtContentHash head; /* of the first record */
    guint64 records;
    NtContentHash chain; /* of all those records */
    gint64 first_block;  /* the id of the first block that holds any; 0: in this batch */
} NtPosition;

typedef struct {
    GArray *blocks;    /* NtSpoolBlock; the array frees the payloads */
    GArray *positions; /* NtPosition */
    gsize bytes;
    /* Optional: writes more in the batch's transaction, once for each attempt. */
    void (*also)(gpointer user_data);
    gpointer user_data;
} NtSpoolBatch;

void nt_spool_batch_init(NtSpoolBatch *batch);
/* Takes over the payload. */
void nt_spool_batch_add(NtSpoolBatch *batch, const NtSpoolBlock *block);
void nt_spool_batch_empty(NtSpoolBatch *batch);
void nt_spool_batch_clear(NtSpoolBatch *batch);

/* Stores all of the batch or none. To make room, it deletes confirmed blocks, oldest first; if
 * that is not enough, it fails with NT_ERROR_THROTTLED. */
gboolean nt_spool_append(NtSpool *spool, const NtSpoolBatch *batch, gint64 *first_block,
                         GError **error);

/* Fills in the position that has this `head`. Its `records` is 0 if there is none, or if any of
 * its blocks has been deleted. */
gboolean nt_spool_position(NtSpool *spool, NtPosition *position, GError **error);

/* Deletes the blocks that were confirmed before this time on the sink's clock. */
gboolean nt_spool_expire(NtSpool *spool, gint64 confirmed_before_ms, GError **error);
