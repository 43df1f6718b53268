/* The spool: one SQLite file that several processes share. Each thread opens its own NtSpool.
 *
 * - What a call has stored is synced before it returns.
 * - Only a receipt confirms a block, and only a confirmed block is ever deleted.
 * - NT_ERROR_CORRUPT from any call marks the file. The next nt_spool_open() that has it to itself
 *   keeps it aside and rescues what it can, so close the spool and open it again. */
#pragma once

#include "agent/platform.h"
#include "agent/spool/schema.h"

typedef struct {
    NtDb *db;
    char *path;
    gint64 bytes_max;
    NtLock *in_use; /* shared; replacing the file takes it exclusively */
} NtSpool;

/* Creates the spool if there is none. */
NtSpool *nt_spool_open(const char *path, gint64 bytes_max, GError **error);
void nt_spool_free(NtSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSpool, nt_spool_free)

/* nt_db_end(), which also marks damage, and frees the reserve when the disk is full. */
gboolean nt_spool_end(NtSpool *spool, GError **error);
/* Sets disk space aside, so that receipts can be recorded once the disk has filled. */
gboolean nt_spool_keep_reserve(NtSpool *spool);
/* Checks the tables that say what is to be sent. Payloads are checked as they are read. */
gboolean nt_spool_check(NtSpool *spool, GError **error);
/* TRUE if the file is gone, or any process has found it damaged. */
gboolean nt_spool_needs_replacing(const char *path);

/* Held by the one `run` of a spool. Fails with NT_ERROR_CONFLICT if there is another. */
NtLock *nt_spool_claim(const char *path, GError **error);
gboolean nt_spool_is_claimed(const char *path);
