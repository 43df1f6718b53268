#include "lib/query/lookup.h"

/* Past these, a row is not kept but read again when its turn comes, so memory stays bounded. */
enum {
    ROW_BYTES_KEPT_MAX = 64 * 1024,
    BYTES_KEPT_MAX = 64 * 1024 * 1024,
};

/* A row's qualifiers in `kept`, each with its length. */
typedef struct {
    guint32 at, len;
    gboolean too_wide;
} Span;

typedef struct {
    NtNoteRow row;
    guint index;
} Listed;

struct NtLookup {
    NtTables *tables;
    NtFamily family;
    GArray *rows; /* NtNoteRow, rising and distinct */
    Span *spans;  /* by position in `rows` */
    guint *row_of_listed;
    guint reached; /* the position that the read has come to */
    GString *kept;
};

static gboolean keep(const NtSighting *sighting, gpointer user_data)
{
    NtLookup *lookup = user_data;
    while (nt_note_row_compare(&g_array_index(lookup->rows, NtNoteRow, lookup->reached),
                               &sighting->row) < 0)
        lookup->reached++;
    Span *span = &lookup->spans[lookup->reached];
    if (span->len == 0)
        span->at = (guint32)lookup->kept->len;
    span->too_wide = span->len > ROW_BYTES_KEPT_MAX || lookup->kept->len > BYTES_KEPT_MAX;
    if (!span->too_wide)
        nt_put_sized(lookup->kept, sighting->qualifier);
    span->len = (guint32)lookup->kept->len - span->at;
    return TRUE;
}

static void sort_rows(NtLookup *lookup, const GArray *serials)
{
    g_autoptr(GArray) list = g_array_sized_new(FALSE, FALSE, sizeof(Listed), serials->len);
    for (guint i = 0; i < serials->len; i++) {
        const NtSerial *serial = &g_array_index(serials, NtSerial, i);
        Listed listed = {nt_note_row(lookup->tables->scheme, serial), i};
        lookup->row_of_listed[i] = G_MAXUINT;
        if (serial->len)
            g_array_append_val(list, listed);
    }
    g_array_sort(list, nt_note_row_compare);
    for (guint i = 0; i < list->len; i++) {
        const Listed *listed = &g_array_index(list, Listed, i);
        if (i == 0 || nt_note_row_compare(listed - 1, listed) != 0)
            g_array_append_val(lookup->rows, listed->row);
        lookup->row_of_listed[listed->index] = lookup->rows->len - 1;
    }
}

NtLookup *nt_lookup_run(NtTables *tables, const GArray *serials, GError **error)
{
    return nt_lookup_run_in(tables, NT_FAMILY_NOTES, serials, error);
}

NtLookup *nt_lookup_run_in(NtTables *tables, NtFamily family, const GArray *serials, GError **error)
{
    g_autoptr(NtLookup) lookup = g_new0(NtLookup, 1);
    lookup->family = family;
    lookup->tables = tables;
    lookup->rows = g_array_sized_new(FALSE, FALSE, sizeof(NtNoteRow), serials->len);
    lookup->row_of_listed = g_new(guint, serials->len);
    lookup->kept = g_string_new(NULL);
    sort_rows(lookup, serials);
    lookup->spans = g_new0(Span, lookup->rows->len);
    if (!nt_notes_get(tables, family, lookup->rows, keep, lookup, error))
        return NULL;
    return g_steal_pointer(&lookup);
}

void nt_lookup_free(NtLookup *lookup)
{
    g_array_unref(lookup->rows);
    g_free(lookup->spans);
    g_free(lookup->row_of_listed);
    g_string_free(lookup->kept, TRUE);
    g_free(lookup);
}

gboolean nt_lookup_get(NtLookup *lookup, guint index, NtSightingFunc found, gpointer user_data,
                       GError **error)
{
    guint position = lookup->row_of_listed[index];
    if (position == G_MAXUINT)
        return TRUE;
    const Span *span = &lookup->spans[position];
    const NtNoteRow *row = &g_array_index(lookup->rows, NtNoteRow, position);
    if (span->too_wide)
        return nt_notes_get_from(lookup->tables, lookup->family, row, nt_slice(NULL, 0), found,
                                 user_data, error);

    for (NtCursor in = nt_cursor(nt_slice(lookup->kept->str + span->at, span->len)); in.left;) {
        NtSighting sighting;
        if (!nt_sighting_load(lookup->tables, row->bytes, nt_take_sized(&in), &sighting, error))
            return FALSE;
        if (!found(&sighting, user_data))
            break;
    }
    return TRUE;
}
