#include "lib/query/trace.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/note/lookalike.h"

/* A position is the hexadecimal of a match, a row and an identity: the first sighting to give. */
enum {
    POSITION_HEAD_BYTES = 1 + NT_NOTE_ROW_BYTES
};

typedef struct {
    NtTables *tables;
    const NtSerial *serial;
    NtTracePage *page;
    guint limit;
    NtMatch match;
    GString *from, *here;
    GError *error;
} Tracing;

static gboolean collect(const NtSighting *sighting, gpointer user_data)
{
    Tracing *tracing = user_data;
    GString *here = g_string_truncate(tracing->here, 0);
    nt_put_byte(here, (guint8)tracing->match);
    nt_put(here, &sighting->row, sizeof sighting->row);
    nt_put_slice(here, sighting->identity);
    if (nt_slice_compare(nt_slice_of_buffer(here), nt_slice_of_buffer(tracing->from)) < 0)
        return TRUE;
    if (tracing->page->traced->len == tracing->limit) {
        tracing->page->next = nt_hex(here->str, here->len);
        return FALSE;
    }

    NtSlice kept = sighting->qualifier;
    kept.data = (const guint8 *)g_string_chunk_insert_len(
        tracing->page->bytes, (const char *)kept.data, (gssize)kept.len);
    NtTraced traced = {
        .match = tracing->match,
        .likely_misread = tracing->match == NT_MATCH_NEAR &&
                          nt_serial_likely_misread(tracing->serial, &sighting->record.serial),
    };
    if (!nt_sighting_load(tracing->tables, sighting->row.bytes, kept, &traced.sighting,
                          &tracing->error))
        return FALSE;
    g_array_append_val(tracing->page->traced, traced);
    return TRUE;
}

static gboolean read_exact(Tracing *tracing, GError **error)
{
    NtNoteRow row = nt_note_row(tracing->tables->scheme, tracing->serial);
    NtCursor from = nt_cursor(nt_slice_of_buffer(tracing->from));
    nt_take(&from, POSITION_HEAD_BYTES);
    return nt_notes_get_from(tracing->tables, NT_FAMILY_NOTES, &row, nt_take(&from, from.left),
                             collect, tracing, error);
}

static gboolean read_candidates(Tracing *tracing, GError **error)
{
    gboolean is_near = tracing->match == NT_MATCH_NEAR;
    g_autoptr(GArray) serials = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    (is_near ? nt_serial_add_neighbours : nt_serial_add_maskings)(tracing->serial, serials);

    g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(NtNoteRow), serials->len);
    for (guint i = 0; i < serials->len; i++) {
        NtNoteRow row = nt_note_row(tracing->tables->scheme, &g_array_index(serials, NtSerial, i));
        g_array_append_val(rows, row);
    }
    return nt_notes_get(tracing->tables, is_near ? NT_FAMILY_NOTES : NT_FAMILY_PARTIAL, rows,
                        collect, tracing, error);
}

static int compare_groups(const NtTraced *a, const NtTraced *b)
{
    if (a->match != b->match)
        return (int)a->match - (int)b->match;
    if (a->likely_misread != b->likely_misread)
        return b->likely_misread - a->likely_misread;
    const NtRecord *left = &a->sighting.record, *right = &b->sighting.record;
    int order = (int)nt_serial_unread(&left->serial) - (int)nt_serial_unread(&right->serial);
    if (!order)
        order = memcmp(&left->serial, &right->serial, sizeof(NtSerial));
    for (NtText field = NT_TEXT_CURRENCY; field <= NT_TEXT_EDITION && !order; field++)
        order = nt_slice_compare(left->text[field], right->text[field]);
    return order;
}

static int compare_traced(gconstpointer a, gconstpointer b)
{
    gint64 left = nt_record_time(&((const NtTraced *)a)->sighting.record);
    gint64 right = nt_record_time(&((const NtTraced *)b)->sighting.record);
    int order = compare_groups(a, b);
    return order ? order : (left < right) - (left > right);
}

static gboolean parse_position(const char *position, GString *from, GError **error)
{
    g_string_set_size(from, strlen(position) / 2);
    return (from->len > POSITION_HEAD_BYTES && nt_unhex(position, from->str, from->len) &&
            (guint8)from->str[0] <= NT_MATCH_NEAR) ||
           nt_fail(error, NT_ERROR_INVALID, "the position is not one that a trace gave");
}

NtTracePage *nt_trace(NtTables *tables, const NtSerial *serial, gboolean with_near,
                      const char *position, guint limit, GError **error)
{
    g_autoptr(NtTracePage) page = g_new0(NtTracePage, 1);
    page->traced = g_array_new(FALSE, FALSE, sizeof(NtTraced));
    page->bytes = g_string_chunk_new(1024);
    g_autoptr(GString) from = g_string_new(NULL), here = g_string_new(NULL);
    if (position && !parse_position(position, from, error))
        return NULL;

    Tracing tracing = {tables, serial, page, limit, (NtMatch)from->str[0], from, here, NULL};
    NtMatch last = with_near ? NT_MATCH_NEAR : NT_MATCH_POSSIBLE;
    for (; tracing.match <= last && !page->next; tracing.match++) {
        gboolean read = tracing.match == NT_MATCH_EXACT ? read_exact(&tracing, error)
                                                        : read_candidates(&tracing, error);
        if (!nt_pass_on(read, tracing.error, error))
            return NULL;
    }
    g_array_sort(page->traced, compare_traced);
    return g_steal_pointer(&page);
}

void nt_trace_page_free(NtTracePage *page)
{
    g_array_unref(page->traced);
    g_string_chunk_free(page->bytes);
    g_free(page->next);
    g_free(page);
}
