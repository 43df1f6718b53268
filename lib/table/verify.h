/* Checks the notes, partial and index tables against the journal, in both directions, and the
 * journal's chunks against their digests. Ingest may go on meanwhile. */
#pragma once

#include "lib/note/record.h"
#include "lib/table/tables.h"

typedef struct {
    const char *problem;
    NtFamily family;
    const NtCell *cell;
    const NtRecord *sighting; /* NULL unless the cell is a readable one of notes or partial */
} NtFinding;

typedef struct {
    gboolean repair; /* write the cells that are missing */
    void (*found)(const NtFinding *finding, gpointer user_data);
    gpointer user_data;
    /* Filled in. */
    guint64 chunks, cells, problems, repaired;
} NtVerification;

gboolean nt_verify_tables(NtTables *tables, NtVerification *verification, GError **error);
