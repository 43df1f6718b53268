/* Turns packed records into the cells of the journal, notes, partial and index tables.
 * The cells depend only on the records, their arrival and the codes, apart from the
 * sink's time in the value of an arrival. */
#pragma once

#include "lib/block/records.h"
#include "lib/table/journal.h"
#include "lib/table/tables.h"

typedef struct {
    const char *name; /* an agent's, or "import:" and a user's */
    /* Optional. The records of a device that it refuses are left out. */
    gboolean (*may_report)(NtSlice device, gpointer user_data);
    gpointer user_data;
    /* Optional. Gets each record that is staged, at least once. */
    void (*staging)(const NtRecord *record, gpointer user_data);
} NtSource;

typedef struct {
    guint64 records;
    guint64 bad_records;
    char *first_fault;           /* "record N: cause", if there are bad records */
    GHashTable *refused_devices; /* a set of names */
} NtStaged;

void nt_staged_clear(NtStaged *staged);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NtStaged, nt_staged_clear)

/* Adds to `batch` the cells of the good records that `start` would give, and stores the codes that
 * they need. Damaged records fail with NT_ERROR_INVALID. On failure `batch` is unchanged.
 * `staged` starts zeroed. */
gboolean nt_stage_records(NtTables *tables, const NtUnpacker *start, const NtSource *source,
                          NtBatch *batch, NtStaged *staged, GError **error);

/* Adds to `batch` the cells of a stored chunk, with all its arrivals. If it is not `whole`, it is
 * damaged, and they may not be the stored ones. */
gboolean nt_stage_chunk(NtTables *tables, const NtChunk *chunk, NtBatch *batch, gboolean *whole,
                        GError **error);
