/* The state of a spool at one moment, for `status`, `flush` and heartbeats. */
#pragma once

#include "agent/spool/spool.h"

/* What the last scan of the inbox left unresolved. */
typedef struct {
    gint64 unfinished;                /* files with a tail that may still be written */
    gint64 unreadable;                /* files and folders that could not be opened or read */
    gint64 refused, refused_in_place; /* the second are among the first */
    gint64 partly_bad, bad_records;
} NtInboxCounts;

typedef struct {
    gint64 last_block;
    gint64 backlog_blocks, backlog_records, backlog_bytes;
    gint64 oldest_received_ms; /* in the backlog */
    gint64 first_unconfirmed;  /* a block's id; 0 if there is none */
    gint64 first_waiting;      /* the same, but not one that is set aside */
    gint64 set_aside_blocks;
    char *set_aside_reason;
    gint64 confirmed_ms; /* the last confirmation, on the sink's clock */
    char *delivery_error, *intake_error;
    gint64 next_retry_ms;
    NtInboxCounts inbox;
    /* The path of a damaged spool, for as long as it is left beside this one. */
    char *damaged_spool;
    gboolean blocks_lost; /* not all of its unconfirmed blocks could be rescued */
} NtSpoolSummary;

/* Needs an open transaction. */
void nt_spool_summary_read(NtSpool *spool, NtSpoolSummary *summary);
gboolean nt_spool_summarise(NtSpool *spool, NtSpoolSummary *summary, GError **error);
void nt_spool_summary_clear(NtSpoolSummary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NtSpoolSummary, nt_spool_summary_clear)

/* These keep a message for `status`, as far as the disk allows. NULL clears it. */
void nt_spool_note_delivery(NtSpool *spool, const char *message, gint64 next_retry_ms);
void nt_spool_note_intake(NtSpool *spool, const char *message);

/* These need an open transaction. */
NtInboxCounts nt_inbox_counts_read(NtDb *db);
void nt_inbox_counts_write(NtDb *db, const NtInboxCounts *counts);

static inline gboolean nt_inbox_counts_clean(const NtInboxCounts *counts)
{
    return !counts->unfinished && !counts->unreadable && !counts->refused && !counts->partly_bad;
}
