#include "lib/table/notes.h"

#include "lib/base/error.h"
#include "lib/table/note_cell.h"

gboolean nt_sighting_load(NtTables *tables, const guint8 *row, NtSlice qualifier,
                          NtSighting *sighting, GError **error)
{
    if (!nt_note_cell_take(qualifier, tables->names, &sighting->record, &sighting->identity, error))
        return FALSE;
    memcpy(sighting->row.bytes, row, NT_NOTE_ROW_BYTES);
    sighting->qualifier = qualifier;
    sighting->record.serial = nt_note_row_serial(tables->scheme, row);
    return TRUE;
}

/* Holds each sighting back until the next cell shows that it has no more copies. */
typedef struct {
    NtTables *tables;
    NtSightingFunc found;
    gpointer user_data;
    struct Slot {
        NtSighting sighting;
        GString *qualifier;
    } slots[2], *held;
    GError *error;
} Folding;

static Folding start_folding(NtTables *tables, NtSightingFunc found, gpointer user_data)
{
    Folding folding = {.tables = tables, .found = found, .user_data = user_data};
    for (guint i = 0; i < G_N_ELEMENTS(folding.slots); i++)
        folding.slots[i].qualifier = g_string_new(NULL);
    return folding;
}

static gboolean fold(const NtCell *cell, gpointer user_data)
{
    Folding *folding = user_data;
    struct Slot *held = folding->held, *fresh = &folding->slots[held == &folding->slots[0]];
    fresh->qualifier->len = 0;
    nt_put_slice(fresh->qualifier, cell->qualifier);
    if (!nt_sighting_load(folding->tables, cell->row.data, nt_slice_of_buffer(fresh->qualifier),
                          &fresh->sighting, &folding->error))
        return FALSE;

    if (held && nt_slice_equal(held->sighting.identity, fresh->sighting.identity) &&
        nt_note_row_compare(&held->sighting.row, &fresh->sighting.row) == 0) {
        if (nt_record_outranks(&fresh->sighting.record, &held->sighting.record))
            folding->held = fresh;
        return TRUE;
    }
    gboolean go_on = !held || folding->found(&held->sighting, folding->user_data);
    folding->held = go_on ? fresh : NULL;
    return go_on;
}

static gboolean finish_folding(Folding *folding, gboolean read_succeeded, GError **error)
{
    gboolean ok = nt_pass_on(read_succeeded, folding->error, error);
    if (ok && folding->held)
        folding->found(&folding->held->sighting, folding->user_data);
    for (guint i = 0; i < G_N_ELEMENTS(folding->slots); i++)
        g_string_free(folding->slots[i].qualifier, TRUE);
    return ok;
}

static void sort_distinct(GArray *array)
{
    NtNoteRow *rows = (NtNoteRow *)array->data;
    guint rising = 1;
    while (rising < array->len && nt_note_row_compare(&rows[rising - 1], &rows[rising]) < 0)
        rising++;
    if (rising == array->len)
        return;
    g_array_sort(array, nt_note_row_compare);
    guint kept = 0;
    for (guint i = 0; i < array->len; i++)
        if (kept == 0 || nt_note_row_compare(&rows[kept - 1], &rows[i]) != 0)
            rows[kept++] = rows[i];
    g_array_set_size(array, kept);
}

gboolean nt_notes_get(NtTables *tables, NtFamily family, GArray *rows, NtSightingFunc found,
                      gpointer user_data, GError **error)
{
    if (rows->len == 0)
        return TRUE;
    sort_distinct(rows);
    Folding folding = start_folding(tables, found, user_data);
    gboolean read = nt_store_get(tables->store, family, (const guint8 *)rows->data, rows->len, fold,
                                 &folding, error);
    return finish_folding(&folding, read, error);
}

gboolean nt_notes_get_from(NtTables *tables, NtFamily family, const NtNoteRow *row,
                           NtSlice identity, NtSightingFunc found, gpointer user_data,
                           GError **error)
{
    Folding folding = start_folding(tables, found, user_data);
    gboolean read =
        nt_store_get_from(tables->store, family, row->bytes, identity, fold, &folding, error);
    return finish_folding(&folding, read, error);
}

gboolean nt_notes_scan(NtTables *tables, NtFamily family, const NtScan *scan, NtSightingFunc found,
                       gpointer user_data, GError **error)
{
    Folding folding = start_folding(tables, found, user_data);
    gboolean read = nt_store_scan(tables->store, family, scan, fold, &folding, error);
    return finish_folding(&folding, read, error);
}
