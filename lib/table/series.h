/* Counts by device and quarter of an hour, which is fine enough for any zone's hours and days.
 *
 * The table is a cache of the journal. Ingest marks an hour dirty; a recount replaces its cell and
 * then drops the marks that it saw. Readers recount dirty hours themselves, so they are never
 * behind. docs/architecture.md draws the cells. */
#pragma once

#include "lib/table/journal_key.h"
#include "lib/table/tables.h"

enum {
    NT_QUARTER_MS = 15 * 60 * 1000,
    NT_VALUE_SCALE = 1000,
};

typedef struct {
    guint64 notes;
    guint64 value;   /* times NT_VALUE_SCALE */
    guint64 suspect; /* counterfeit too */
    guint64 unread;  /* with any unread character */
} NtCounts;

typedef struct {
    NtSlice device, branch, currency; /* as the records have them */
    gint64 start_ms;
    NtCounts counts;
} NtQuarter;

void nt_counts_add(NtCounts *sum, const NtCounts *more);

void nt_series_mark_dirty(NtBatch *batch, const NtJournalRow *chunk);

/* Adds the stored counts of a device's hour to `counts`, for removal. */
gboolean nt_series_list_counts(NtStore *store, const NtJournalRow *place, NtBatch *counts,
                               GError **error);

/* Recounts some dirty hours, starting near `from`, which is zeros at first and which it moves on.
 * Sets `more` if others are left. */
gboolean nt_series_recount(NtTables *tables, NtJournalRow *from, gboolean *more, GError **error);

/* Takes a quarter that lives until it returns. FALSE, with the error set, stops the read. */
typedef gboolean (*NtQuarterFunc)(const NtQuarter *quarter, gpointer user_data, GError **error);

/* Gives, in no useful order, the quarters that start in the period. `devices` holds the ids to read
 * as NtSlice, or is NULL for all. */
gboolean nt_series_read(NtTables *tables, const GArray *devices, gint64 from_ms, gint64 to_ms,
                        NtQuarterFunc found, gpointer user_data, GError **error);
