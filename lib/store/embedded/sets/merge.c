/* Writes a set from others: their union, or one of them less some cells. */
#include "lib/base/error.h"
#include "lib/store/embedded/sets/cursor.h"
#include "lib/store/embedded/sets/make.h"
#include "lib/store/embedded/sets/writer.h"

enum {
    CELLS_BETWEEN_CHECKS = 1 << 16
};

typedef struct {
    NtSetCursor cursor;
    guint32 *renumbered; /* by the qualifier's number in this set */
    guint32 reference;   /* renumbered, of the cell in hand */
    guint64 cell;
    /* Optional, a bit for each. */
    const guint8 *doomed_cells, *needed_qualifiers;
    /* While the qualifiers are merged. */
    guint32 qualifier_number;
    NtSlice qualifier;
} Source;

static gboolean has_bit(const guint8 *bits, guint64 number)
{
    return bits[number / 8] >> number % 8 & 1;
}

static void set_bit(guint8 *bits, guint64 number)
{
    bits[number / 8] |= 1U << number % 8;
}

static gboolean check_cancelled(const gint *cancelled, GError **error)
{
    return !g_atomic_int_get(cancelled) || nt_fail(error, NT_ERROR_CONFLICT, "it was cancelled");
}

static void load_qualifier(Source *source)
{
    const NtCellSet *set = source->cursor.set;
    guint32 *number = &source->qualifier_number;
    while (*number < set->qualifiers && source->needed_qualifiers &&
           !has_bit(source->needed_qualifiers, *number))
        ++*number;
    source->qualifier.data = NULL;
    if (*number < set->qualifiers && !nt_cell_set_qualifier(set, *number, &source->qualifier))
        nt_set_cursor_fail(&source->cursor);
}

static void merge_qualifiers(Source *sources, guint count, NtSetWriter *writer)
{
    for (guint i = 0; i < count; i++)
        load_qualifier(&sources[i]);
    for (;;) {
        Source *least = NULL;
        for (Source *source = sources; source < sources + count; source++)
            if (source->qualifier.data &&
                (!least || nt_slice_compare(source->qualifier, least->qualifier) < 0))
                least = source;
        if (!least)
            break;
        least->renumbered[least->qualifier_number++] =
            nt_set_writer_add_qualifier(writer, least->qualifier);
        load_qualifier(least);
    }
    nt_set_writer_end_qualifiers(writer);
}

static inline gboolean load_cell(Source *source)
{
    NtSetCursor *cursor = &source->cursor;
    while (cursor->is_valid && source->doomed_cells &&
           has_bit(source->doomed_cells, source->cell++))
        nt_set_cursor_next(cursor);
    if (!cursor->is_valid)
        return FALSE;
    if (cursor->reference >= cursor->set->qualifiers)
        return nt_set_cursor_fail(cursor);
    source->reference = source->renumbered[cursor->reference];
    return TRUE;
}

/* Written without branches, which would guess wrong for nearly every cell. */
static inline guint find_least(Source *const *live, guint count)
{
    NtRowNumber row = live[0]->cursor.row;
    for (guint i = 1; i < count; i++) {
        NtRowNumber other = live[i]->cursor.row;
        row ^= (row ^ other) & (NtRowNumber)(gint64) - (gint64)(other < row);
    }
    guint64 least = G_MAXUINT64;
    for (guint i = 0; i < count; i++) {
        guint64 rank =
            (guint64)live[i]->reference << 32 | i | -(guint64)(live[i]->cursor.row != row);
        least = MIN(least, rank);
    }
    return (guint32)least;
}

static void merge_cells(Source *sources, guint count, NtSetWriter *writer, const gint *cancelled)
{
    g_autofree Source **live = g_new(Source *, count);
    guint lives = 0;
    for (Source *source = sources; source < sources + count; source++)
        if (nt_set_cursor_seek(&source->cursor, 0) && load_cell(source))
            live[lives++] = source;
    NtRowNumber row = 0;
    guint32 reference = 0;
    for (guint64 cells = 0; lives; cells++) {
        if (cells % CELLS_BETWEEN_CHECKS == 0 &&
            (g_atomic_int_get(cancelled) || nt_set_writer_has_failed(writer)))
            break;
        guint least = find_least(live, lives);
        Source *source = live[least];
        if (cells == 0 || source->cursor.row != row || source->reference != reference)
            nt_set_writer_add_cell(writer, row = source->cursor.row, reference = source->reference);
        if (!nt_set_cursor_next(&source->cursor) || !load_cell(source))
            live[least] = live[--lives];
    }
}

static NtCellSet *write_sources(Source *sources, guint count, const char *path,
                                const gint *cancelled, GError **error)
{
    g_autoptr(NtSetWriter) writer = nt_set_writer_new(path);
    NtRowAlphabet alphabet = {0};
    for (Source *source = sources; source < sources + count; source++) {
        /* New checksums must not cover old damage. */
        nt_cell_set_distrust(source->cursor.set);
        nt_cell_set_add_alphabet(source->cursor.set, &alphabet);
        source->renumbered = g_new0(guint32, source->cursor.set->qualifiers + 1);
    }
    merge_qualifiers(sources, count, writer);
    merge_cells(sources, count, writer, cancelled);
    gboolean ok = check_cancelled(cancelled, error);
    for (Source *source = sources; source < sources + count; source++) {
        g_free(source->renumbered);
        if (ok && source->cursor.is_damaged)
            ok = nt_cell_set_fail_damaged(source->cursor.set, error);
    }
    return ok ? nt_set_writer_finish(writer, &alphabet, error) : NULL;
}

NtCellSet *nt_cell_sets_merge(NtCellSet *const *sets, guint count, const char *path,
                              const gint *cancelled, GError **error)
{
    g_autofree Source *sources = g_new0(Source, count);
    for (guint i = 0; i < count; i++)
        sources[i].cursor.set = sets[i];
    return write_sources(sources, count, path, cancelled, error);
}

NtCellSet *nt_cell_set_without(NtCellSet *set, NtCellFunc is_doomed, gpointer user_data,
                               const char *path, const gint *cancelled, GError **error)
{
    g_autofree guint8 *doomed = g_malloc0(set->cells / 8 + 1);
    g_autofree guint8 *needed = g_malloc0(set->qualifiers / 8 + 1);
    guint8 row[NT_NOTE_ROW_BYTES];
    NtCell cell = {.row = nt_slice(row, sizeof row)};
    NtSetCursor cursor = {.set = set};
    gboolean any_doomed = FALSE;
    nt_set_cursor_seek(&cursor, 0);
    for (guint64 number = 0; cursor.is_valid && !g_atomic_int_get(cancelled); number++) {
        if (number == set->cells ||
            !nt_cell_set_qualifier(set, cursor.reference, &cell.qualifier)) {
            nt_set_cursor_fail(&cursor);
            break;
        }
        nt_row_number_store(row, cursor.row);
        gboolean goes = is_doomed(&cell, user_data);
        set_bit(goes ? doomed : needed, goes ? number : cursor.reference);
        any_doomed |= goes;
        nt_set_cursor_next(&cursor);
    }
    if (!check_cancelled(cancelled, error) ||
        (cursor.is_damaged && !nt_cell_set_fail_damaged(set, error)))
        return NULL;
    Source source = {.cursor.set = set, .doomed_cells = doomed, .needed_qualifiers = needed};
    return any_doomed ? write_sources(&source, 1, path, cancelled, error) : nt_cell_set_ref(set);
}
