#include "lib/table/notes.h"

#include "lib/base/error.h"
#include "lib/store/row_sort.h"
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
    return (Folding){.tables = tables, .found = found, .user_data = user_data};
}

static struct Slot *free_slot(Folding *folding)
{
    return &folding->slots[folding->held == &folding->slots[0]];
}

/* `qualifier` stays where it is while its sighting is held. */
static gboolean fold_kept(Folding *folding, const guint8 *row, NtSlice qualifier)
{
    struct Slot *held = folding->held, *fresh = free_slot(folding);
    if (!nt_sighting_load(folding->tables, row, qualifier, &fresh->sighting, &folding->error))
        return FALSE;

    if (held && nt_slice_equal(held->sighting.identity, fresh->sighting.identity) &&
        memcmp(&held->sighting.row, row, NT_NOTE_ROW_BYTES) == 0) {
        if (nt_record_outranks(&fresh->sighting.record, &held->sighting.record))
            folding->held = fresh;
        return TRUE;
    }
    gboolean go_on = !held || folding->found(&held->sighting, folding->user_data);
    folding->held = go_on ? fresh : NULL;
    return go_on;
}

static gboolean fold(const NtCell *cell, gpointer user_data)
{
    struct Slot *fresh = free_slot(user_data);
    if (!fresh->qualifier)
        fresh->qualifier = g_string_new(NULL);
    fresh->qualifier->len = 0;
    nt_put_slice(fresh->qualifier, cell->qualifier);
    return fold_kept(user_data, cell->row.data, nt_slice_of_buffer(fresh->qualifier));
}

static gboolean finish_folding(Folding *folding, gboolean read_succeeded, GError **error)
{
    gboolean ok = nt_pass_on(read_succeeded, folding->error, error);
    if (ok && folding->held)
        folding->found(&folding->held->sighting, folding->user_data);
    for (guint i = 0; i < G_N_ELEMENTS(folding->slots); i++)
        if (folding->slots[i].qualifier)
            g_string_free(folding->slots[i].qualifier, TRUE);
    return ok;
}

static void sort_distinct(GArray *array)
{
    NtNoteRow *rows = (NtNoteRow *)array->data;
    g_autofree NtSortItem *items = g_new0(NtSortItem, array->len);
    for (guint i = 0; i < array->len; i++)
        memcpy(items[i].prefix, &rows[i], sizeof *rows);
    nt_sort_items(items, array->len);
    guint kept = 0;
    for (guint i = 0; i < array->len; i++)
        if (kept == 0 || memcmp(&rows[kept - 1], items[i].prefix, sizeof *rows) != 0)
            memcpy(&rows[kept++], items[i].prefix, sizeof *rows);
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

gboolean nt_notes_fold(NtTables *tables, const NtNoteRow *row, NtSlice qualifiers,
                       NtSightingFunc found, gpointer user_data, GError **error)
{
    Folding folding = start_folding(tables, found, user_data);
    for (NtCursor in = nt_cursor(qualifiers);
         in.left && fold_kept(&folding, row->bytes, nt_take_sized(&in));)
        continue;
    return finish_folding(&folding, TRUE, error);
}
