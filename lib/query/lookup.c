#include "lib/query/lookup.h"

#include "lib/store/row_sort.h"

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

struct NtLookup {
    NtTables *tables;
    NtFamily family;
    GArray *rows; /* NtNoteRow, rising and distinct */
    Span *spans;  /* by position in `rows` */
    guint *row_of_listed, listed;
    guint reached; /* the position that the read has come to */
    GString *kept;
};

static gboolean keep(const NtCell *cell, gpointer user_data)
{
    NtLookup *lookup = user_data;
    while (lookup->reached + 1 < lookup->rows->len &&
           memcmp(&g_array_index(lookup->rows, NtNoteRow, lookup->reached), cell->row.data,
                  sizeof(NtNoteRow)) != 0)
        lookup->reached++;
    Span *span = &lookup->spans[lookup->reached];
    if (span->len == 0)
        span->at = (guint32)lookup->kept->len;
    span->too_wide = span->len > ROW_BYTES_KEPT_MAX || lookup->kept->len > BYTES_KEPT_MAX;
    if (!span->too_wide)
        nt_put_sized(lookup->kept, cell->qualifier);
    span->len = (guint32)lookup->kept->len - span->at;
    return TRUE;
}

static void sort_rows(NtLookup *lookup, const GArray *serials)
{
    g_autofree NtSortItem *items = g_new0(NtSortItem, serials->len);
    guint count = 0;
    for (guint i = 0; i < serials->len; i++) {
        const NtSerial *serial = &g_array_index(serials, NtSerial, i);
        lookup->row_of_listed[i] = G_MAXUINT;
        if (serial->len == 0)
            continue;
        NtNoteRow row = nt_note_row(lookup->tables->scheme, serial);
        memcpy(items[count].prefix, &row, sizeof row);
        items[count++].number = i;
    }
    nt_sort_items(items, count);
    for (guint i = 0; i < count; i++) {
        if (i == 0 || nt_sort_item_compare(&items[i - 1], &items[i]) != 0)
            g_array_append_vals(lookup->rows, items[i].prefix, 1);
        lookup->row_of_listed[items[i].number] = lookup->rows->len - 1;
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
    lookup->listed = serials->len;
    lookup->kept = g_string_new(NULL);
    sort_rows(lookup, serials);
    lookup->spans = g_new0(Span, lookup->rows->len);
    if (lookup->rows->len &&
        !nt_store_get(tables->store, family, (const guint8 *)lookup->rows->data, lookup->rows->len,
                      keep, lookup, error))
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

/* The list's order jumps about in what was read, and callers follow that order. */
static inline __attribute__((always_inline)) void prefetch_after(const NtLookup *lookup,
                                                                 guint index)
{
    if (index + 2 >= lookup->listed || lookup->row_of_listed[index + 1] == G_MAXUINT ||
        lookup->row_of_listed[index + 2] == G_MAXUINT)
        return;
    __builtin_prefetch(&lookup->spans[lookup->row_of_listed[index + 2]]);
    const Span *next = &lookup->spans[lookup->row_of_listed[index + 1]];
    for (guint32 line = 0; line < MIN(next->len, 512); line += 64)
        __builtin_prefetch(lookup->kept->str + next->at + line);
}

gboolean nt_lookup_get(NtLookup *lookup, guint index, NtSightingFunc found, gpointer user_data,
                       GError **error)
{
    prefetch_after(lookup, index);
    guint position = lookup->row_of_listed[index];
    if (position == G_MAXUINT)
        return TRUE;
    const Span *span = &lookup->spans[position];
    const NtNoteRow *row = &g_array_index(lookup->rows, NtNoteRow, position);
    if (span->too_wide)
        return nt_notes_get_from(lookup->tables, lookup->family, row, nt_slice(NULL, 0), found,
                                 user_data, error);
    return span->len == 0 ||
           nt_notes_fold(lookup->tables, row, nt_slice(lookup->kept->str + span->at, span->len),
                         found, user_data, error);
}
