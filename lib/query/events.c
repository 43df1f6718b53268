#include "lib/query/events.h"

enum {
    LOOSE_PAUSE_MS_MAX = 60 * 1000
};

typedef struct {
    NtEventSum sum;
    const char *key;
} Event;

struct NtEvents {
    NtTimeline *timeline;
    NtMarkFunc mark;
    gpointer user_data;
    GQueue waiting;
    GHashTable *earliest; /* key to the waiting event that may still grow */
    Event *given;
    GString *key;
    gint64 reached_ms;
    gboolean ended;
};

NtEvents *nt_events_new(NtTimeline *timeline, NtMarkFunc mark, gpointer user_data)
{
    NtEvents *events = g_new(NtEvents, 1);
    *events = (NtEvents){.timeline = timeline,
                         .mark = mark,
                         .user_data = user_data,
                         .earliest = g_hash_table_new(g_str_hash, g_str_equal),
                         .key = g_string_new(NULL)};
    return events;
}

static void event_free(gpointer data)
{
    Event *event = data;
    g_ptr_array_unref(event->sum.containers);
    g_string_chunk_free(event->sum.bytes);
    g_free(event);
}

void nt_events_free(NtEvents *events)
{
    g_hash_table_unref(events->earliest);
    g_queue_clear_full(&events->waiting, event_free);
    g_clear_pointer(&events->given, event_free);
    g_string_free(events->key, TRUE);
    g_free(events);
}

static gboolean is_whole(const NtEventSum *sum, gint64 reached_ms)
{
    gint64 pause_ms =
        sum->last.text[NT_TEXT_TRANSACTION].len ? NT_EVENT_PAUSE_MS_MAX : LOOSE_PAUSE_MS_MAX;
    return sum->last.event == NT_EVENT_STATUS || sum->first_ms - reached_ms > pause_ms;
}

/* No text holds a line feed. */
static void put_key(GString *key, const NtRecord *record)
{
    static const NtText fields[] = {NT_TEXT_DEVICE,    NT_TEXT_TRANSACTION, NT_TEXT_CURRENCY,
                                    NT_TEXT_CONTAINER, NT_TEXT_OPERATOR,    NT_TEXT_ACCOUNT};
    g_string_assign(key, nt_event_names[record->event]);
    for (guint i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i] == NT_TEXT_CONTAINER && record->text[NT_TEXT_TRANSACTION].len)
            break;
        nt_put_byte(key, '\n');
        nt_put_slice(key, record->text[fields[i]]);
    }
}

static NtEventSum *event_of(NtEvents *events, const NtRecord *record)
{
    put_key(events->key, record);
    Event *event = g_hash_table_lookup(events->earliest, events->key->str);
    if (!event || is_whole(&event->sum, events->reached_ms)) {
        event = g_new(Event, 1);
        event->sum = (NtEventSum){.last = *record,
                                  .containers = g_ptr_array_new_with_free_func(g_free),
                                  .bytes = g_string_chunk_new(256)};
        nt_record_keep(&event->sum.last, event->sum.bytes);
        event->key = g_string_chunk_insert(event->sum.bytes, events->key->str);
        g_hash_table_replace(events->earliest, (gpointer)event->key, event);
        g_queue_push_tail(&events->waiting, event);
    }
    return &event->sum;
}

static void add_container(NtEventSum *sum, NtSlice container)
{
    for (guint i = sum->containers->len; i-- > 0;)
        if (nt_slice_equal(container, nt_slice_of_text(sum->containers->pdata[i])))
            return;
    if (container.len)
        g_ptr_array_add(sum->containers, nt_slice_dup(container));
}

static void add_record(NtEventSum *sum, const NtRecord *record)
{
    sum->first_ms = nt_record_time(record);
    add_container(sum, record->text[NT_TEXT_CONTAINER]);
    sum->images += record->image_format != NT_IMAGE_NONE;
    sum->suspect +=
        record->verdict == NT_VERDICT_SUSPECT || record->verdict == NT_VERDICT_COUNTERFEIT;
    sum->rejected += record->outcome != NT_OUTCOME_NONE;
    if (record->outcome == NT_OUTCOME_NONE && record->event != NT_EVENT_STATUS) {
        sum->notes++;
        g_autofree char *value = nt_slice_dup(record->text[NT_TEXT_VALUE]);
        sum->value += g_ascii_strtod(value, NULL);
    }
}

gboolean nt_events_next(NtEvents *events, const NtEventSum **sum, GError **error)
{
    g_clear_pointer(&events->given, event_free);
    const Event *head;
    while (!events->ended && (!(head = g_queue_peek_head(&events->waiting)) ||
                              !is_whole(&head->sum, events->reached_ms))) {
        const NtEntry *entry;
        if (!nt_timeline_next(events->timeline, &entry, error))
            return FALSE;
        events->ended = !entry;
        if (!entry)
            break;
        events->reached_ms = nt_record_time(&entry->record);
        NtEventSum *growing = event_of(events, &entry->record);
        add_record(growing, &entry->record);
        if (!growing->is_marked &&
            !events->mark(&entry->record, &growing->is_marked, events->user_data, error))
            return FALSE;
    }
    Event *given = events->given = g_queue_pop_head(&events->waiting);
    if (given && g_hash_table_lookup(events->earliest, given->key) == given)
        g_hash_table_remove(events->earliest, given->key);
    *sum = given ? &given->sum : NULL;
    return TRUE;
}
