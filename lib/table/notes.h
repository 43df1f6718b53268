/* Reads sightings from the notes or partial table: by rising row, newest first within a row, with
 * the copies of each sighting folded into one. */
#pragma once

#include "lib/note/record.h"
#include "lib/table/row_key.h"
#include "lib/table/tables.h"

typedef struct {
    NtRecord record;
    NtNoteRow row;
    NtSlice qualifier; /* of the copy that won */
    NtSlice identity;  /* the start of the qualifier, which all copies share */
} NtSighting;

/* Takes a sighting that lives until it returns. FALSE ends the read early. */
typedef gboolean (*NtSightingFunc)(const NtSighting *sighting, gpointer user_data);

/* `rows` is an array of NtNoteRow, which this sorts and rids of repeats. */
gboolean nt_notes_get(NtTables *tables, NtFamily family, GArray *rows, NtSightingFunc found,
                      gpointer user_data, GError **error);

/* Reads one row, from the sighting with this identity on. An empty one means the newest. */
gboolean nt_notes_get_from(NtTables *tables, NtFamily family, const NtNoteRow *row,
                           NtSlice identity, NtSightingFunc found, gpointer user_data,
                           GError **error);

gboolean nt_notes_scan(NtTables *tables, NtFamily family, const NtScan *scan, NtSightingFunc found,
                       gpointer user_data, GError **error);

/* Reads a row whose qualifiers the caller has got from the store, each after its length. */
gboolean nt_notes_fold(NtTables *tables, const NtNoteRow *row, NtSlice qualifiers,
                       NtSightingFunc found, gpointer user_data, GError **error);

/* Rebuilds a sighting from a row and a qualifier that the caller has kept, and goes on keeping. */
gboolean nt_sighting_load(NtTables *tables, const guint8 *row, NtSlice qualifier,
                          NtSighting *sighting, GError **error);
