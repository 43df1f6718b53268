/* The spool's tables, and the statements that several parts of it share. docs/agent.md has more. */
#pragma once

#include "agent/spool/db.h"
#include "lib/block/envelope.h"

enum {
    NT_SPOOL_VERSION = 1
};

typedef struct {
    GBytes *payload;
    NtDigest digest;
    guint records;
    gboolean urgent;
    gint64 received_ms;
} NtSpoolBlock;

/* Creates the tables in an empty file, and leaves a write transaction open. */
void nt_schema_create(NtDb *db);

/* The stream that new blocks go to: the newest. */
gint64 nt_stream_current(NtDb *db);
void nt_stream_start(NtDb *db);
/* Gives out the stream's next number. */
guint64 nt_stream_next_number(NtDb *db, gint64 stream);

/* Returns the block's id. Ids only rise, across all streams. */
gint64 nt_block_insert(NtDb *db, gint64 stream, guint64 number, const NtSpoolBlock *block);
/* The highest id ever given out. */
gint64 nt_block_last_id(NtDb *db);

/* Named values. One that was never set is 0 or NULL. */
gint64 nt_state_int(NtDb *db, const char *key);
/* For g_free(). */
char *nt_state_text(NtDb *db, const char *key);
void nt_state_set(NtDb *db, const char *key, NtDbValue value);
