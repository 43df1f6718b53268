#include "lib/query/timeline.h"

/* A run of hours under one id, or under one row of the index. */
typedef struct {
    const NtTimeline *timeline;
    NtSlice text;
    gint32 first_hour, last_hour; /* still to read */
    gint32 hour;                  /* read last */
    gboolean has_more;
    GArray *entries;
    guint taken;
    GStringChunk *bytes;
} Source;

struct NtTimeline {
    NtTables *tables;
    NtFilter filter;
    NtText field;
    guint expected;
    GPtrArray *sources;
};

static void source_free(gpointer data)
{
    Source *source = data;
    g_array_unref(source->entries);
    g_string_chunk_free(source->bytes);
    g_free(source);
}

static void add_source(NtTimeline *timeline, NtSlice text, gint32 first_hour, gint32 last_hour)
{
    Source source = {.timeline = timeline,
                     .text = text,
                     .first_hour = first_hour,
                     .last_hour = last_hour,
                     .has_more = TRUE,
                     .entries = g_array_new(FALSE, FALSE, sizeof(NtEntry)),
                     .bytes = g_string_chunk_new(16 * 1024)};
    g_ptr_array_add(timeline->sources, g_memdup2(&source, sizeof source));
}

static void add_sources(NtTimeline *timeline, NtSlice text)
{
    const NtFilter *filter = &timeline->filter;
    add_source(timeline, text, nt_hour_of(MAX(filter->from_ms, 0)),
               nt_hour_of(CLAMP(filter->to_ms - 1, 0, NT_TIME_MAX)));
    add_source(timeline, text, NT_HOUR_UNKNOWN, NT_HOUR_UNKNOWN);
}

NtTimeline *nt_timeline_new(NtTables *tables, const NtFilter *filter, NtText field, NtSlice text,
                            guint expected)
{
    NtTimeline *timeline = g_new(NtTimeline, 1);
    *timeline = (NtTimeline){tables, *filter, field, MAX(expected, 1),
                             g_ptr_array_new_with_free_func(source_free)};
    timeline->filter.text[field] = text;
    if (field != NT_TEXT_DEVICE) {
        add_sources(timeline, text);
        return timeline;
    }
    g_autoptr(GArray) ids = nt_atlas_ids(filter->atlas, text);
    for (guint i = 0; i < ids->len; i++)
        if (nt_names_code(tables->names, NT_NAME_DEVICE, g_array_index(ids, NtSlice, i)))
            add_sources(timeline, g_array_index(ids, NtSlice, i));
    return timeline;
}

void nt_timeline_free(NtTimeline *timeline)
{
    g_ptr_array_unref(timeline->sources);
    g_free(timeline);
}

/* A piece ends only with an hour, of which the index may give several devices' parts. */
static gboolean take_hour(GArray *entries, gint32 hour, gpointer user_data,
                          GError **error G_GNUC_UNUSED)
{
    Source *source = user_data;
    const NtTimeline *timeline = source->timeline;
    source->has_more = source->entries->len >= timeline->expected && hour != source->hour;
    if (source->has_more)
        return FALSE;
    source->hour = hour;
    for (guint i = 0; i < entries->len; i++) {
        NtEntry *entry = &g_array_index(entries, NtEntry, i);
        if (!nt_filter_apply(&timeline->filter, &entry->record))
            continue;
        nt_record_keep(&entry->record, source->bytes);
        g_array_append_vals(source->entries, entry, 1);
    }
    source->has_more =
        timeline->field == NT_TEXT_DEVICE && source->entries->len >= timeline->expected;
    return !source->has_more;
}

static gboolean refill(Source *source, GError **error)
{
    const NtTimeline *timeline = source->timeline;
    g_array_set_size(source->entries, 0);
    g_string_chunk_clear(source->bytes);
    source->taken = 0;
    source->has_more = FALSE;
    gboolean ok;
    if (timeline->field == NT_TEXT_DEVICE) {
        ok = nt_hours_read(timeline->tables, source->text, source->first_hour, source->last_hour,
                           take_hour, source, error);
    } else {
        ok = nt_hours_read_indexed_between(timeline->tables, timeline->field, source->text,
                                           source->first_hour, source->last_hour, take_hour, source,
                                           error);
        nt_entries_sort(source->entries);
    }
    source->last_hour = source->hour - 1;
    return ok;
}

gboolean nt_timeline_next(NtTimeline *timeline, const NtEntry **entry, GError **error)
{
    Source *newest = NULL;
    *entry = NULL;
    for (guint i = 0; i < timeline->sources->len; i++) {
        Source *source = timeline->sources->pdata[i];
        if (source->taken == source->entries->len && source->has_more && !refill(source, error))
            return FALSE;
        if (source->taken == source->entries->len)
            continue;
        const NtEntry *head = &g_array_index(source->entries, NtEntry, source->taken);
        if (!*entry || nt_record_time(&head->record) > nt_record_time(&(*entry)->record)) {
            *entry = head;
            newest = source;
        }
    }
    if (newest)
        newest->taken++;
    return TRUE;
}
