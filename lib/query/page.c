#include "lib/query/page.h"

#include "lib/note/lookalike.h"

typedef struct {
    const NtQuestion *question;
    NtHitPage *page;
} Filling;

static gboolean collect(const NtSighting *sighting, NtMatch match, gpointer user_data)
{
    const NtQuestion *question = ((Filling *)user_data)->question;
    NtHitPage *page = ((Filling *)user_data)->page;
    const NtSerial *serial = &sighting->record.serial;
    if (question->search && !nt_search_accepts(question->search, serial))
        return TRUE;
    NtHit hit = {sighting->record, match,
                 match == NT_MATCH_NEAR && nt_serial_likely_misread(question->traced, serial)};
    if (!nt_filter_apply(question->filter, &hit.record))
        return TRUE;
    if (page->hits->len == question->limit)
        return FALSE;
    nt_record_keep(&hit.record, page->bytes);
    g_array_append_val(page->hits, hit);
    return TRUE;
}

static int compare_groups(const NtHit *a, const NtHit *b)
{
    if (a->match != b->match)
        return (int)a->match - (int)b->match;
    if (a->likely_misread != b->likely_misread)
        return b->likely_misread - a->likely_misread;
    const NtRecord *left = &a->record, *right = &b->record;
    int order = (int)nt_serial_unread(&left->serial) - (int)nt_serial_unread(&right->serial);
    if (!order)
        order = memcmp(&left->serial, &right->serial, sizeof(NtSerial));
    for (NtText field = NT_TEXT_CURRENCY; field <= NT_TEXT_EDITION && !order; field++)
        order = nt_slice_compare(left->text[field], right->text[field]);
    return order;
}

static int compare_hits(gconstpointer a, gconstpointer b)
{
    gint64 left = nt_record_time(&((const NtHit *)a)->record);
    gint64 right = nt_record_time(&((const NtHit *)b)->record);
    int order = compare_groups(a, b);
    return order ? order : (left < right) - (left > right);
}

NtHitPage *nt_hit_page_read(const NtQuestion *question, const char *position, GError **error)
{
    g_autoptr(NtHitPage) page = g_new0(NtHitPage, 1);
    page->hits = g_array_new(FALSE, FALSE, sizeof(NtHit));
    page->bytes = g_string_chunk_new(4096);
    if (!nt_plan_run(question->plan, position, collect, &(Filling){question, page}, &page->next,
                     error))
        return NULL;
    g_array_sort(page->hits, compare_hits);
    return g_steal_pointer(&page);
}

void nt_hit_page_free(NtHitPage *page)
{
    g_array_unref(page->hits);
    g_string_chunk_free(page->bytes);
    g_free(page->next);
    g_free(page);
}
