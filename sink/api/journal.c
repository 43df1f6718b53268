/* The records or events of a device, a transaction, a container or all devices. */
#include "lib/base/error.h"
#include "lib/query/expression.h"
#include "sink/api/asking.h"
#include "sink/api/device_paging.h"
#include "sink/api/evidence.h"
#include "sink/api/fsn_answer.h"
#include "sink/api/journal_rows.h"
#include "sink/api/routes.h"

enum {
    PIECE_RECORDS_MAX = 20000
};

typedef struct {
    NtCall *call;
    NtFilter filter;
    gboolean by_event, with_images;
    NtSlice kind;
    NtExpression *expression;
    NtFsnAnswer *fsn; /* NULL for rows */
    guint64 limit;
    NtDevicePosition start;
    gboolean is_full;
    /* The device that is being listed, where the answer goes through all. */
    NtSlice only_device;
    gint64 time_ms;
    guint64 met_at_time;
} Listing;

static void listing_clear(Listing *listing)
{
    g_clear_pointer(&listing->expression, nt_expression_free);
    g_clear_pointer(&listing->fsn, nt_fsn_answer_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static const char *kind_of(const Listing *listing, const NtRecord *record)
{
    NtSlice name = record->text[NT_TEXT_DEVICE];
    json_t *devices = nt_atlas_devices(listing->filter.atlas);
    return nt_device_attribute(json_object_getn(devices, (const char *)name.data, name.len), "kind",
                               nt_record_time(record));
}

static gboolean is_wanted_kind(const Listing *listing, const char *kind)
{
    return kind && g_ascii_strcasecmp(kind, (const char *)listing->kind.data) == 0;
}

static gboolean mark_wanted(const NtRecord *record, gboolean *is_wanted, gpointer user_data,
                            GError **error)
{
    const Listing *listing = user_data;
    *is_wanted = (!listing->only_device.len ||
                  nt_slice_equal(listing->only_device, record->text[NT_TEXT_DEVICE])) &&
                 (!listing->with_images || record->image_format) &&
                 (!listing->kind.len || is_wanted_kind(listing, kind_of(listing, record)));
    return !*is_wanted || !listing->expression ||
           nt_expression_match(listing->expression, record, is_wanted, error);
}

/* Whether the next record or event belongs on this page. */
static gboolean admit(Listing *listing, const NtRecord *record, gboolean is_wanted)
{
    gint64 time_ms = nt_record_time(record);
    guint64 index = time_ms == listing->time_ms ? listing->met_at_time : 0;
    listing->time_ms = time_ms;
    listing->met_at_time = index + 1;
    if (!is_wanted || time_ms > listing->start.time_ms ||
        (time_ms == listing->start.time_ms && index < listing->start.skipped))
        return FALSE;
    nt_call_relieve(listing->call);
    listing->is_full = listing->call->rows.count == listing->limit;
    if (listing->is_full)
        nt_call_set_next(listing->call, record->text[NT_TEXT_DEVICE], time_ms, index);
    return !listing->is_full;
}

static gboolean put_records(Listing *listing, NtTimeline *timeline, GError **error)
{
    while (!listing->is_full) {
        const NtEntry *entry;
        gboolean is_wanted = FALSE;
        if (!nt_timeline_next(timeline, &entry, error) ||
            (entry && !mark_wanted(&entry->record, &is_wanted, listing, error)))
            return FALSE;
        if (!entry)
            break;
        if (!admit(listing, &entry->record, is_wanted))
            continue;
        if (!listing->fsn)
            nt_call_put_record(listing->call, &entry->record);
        else if (!nt_fsn_answer_put(listing->fsn, entry, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean put_events(Listing *listing, NtTimeline *timeline, GError **error)
{
    g_autoptr(NtEvents) events = nt_events_new(timeline, mark_wanted, listing);
    while (!listing->is_full) {
        const NtEventSum *event;
        if (!nt_events_next(events, &event, error))
            return FALSE;
        if (!event)
            break;
        if (admit(listing, &event->last, event->is_marked))
            nt_call_put_event(listing->call, event, kind_of(listing, &event->last));
    }
    return TRUE;
}

static gboolean put_timeline(Listing *listing, NtText field, NtSlice text, GError **error)
{
    /* Reading starts a pause early, to know the rest of an event that an earlier page showed. */
    NtFilter filter = listing->filter;
    gint64 overlap_ms = listing->by_event ? NT_EVENT_PAUSE_MS_MAX : 0;
    filter.to_ms = MIN(filter.to_ms, listing->start.time_ms + overlap_ms + 1);
    listing->met_at_time = 0;
    guint piece = listing->by_event ? PIECE_RECORDS_MAX : MIN(listing->limit, PIECE_RECORDS_MAX);
    g_autoptr(NtTimeline) timeline =
        nt_timeline_new(listing->call->sink->tables, &filter, field, text, piece + 1);
    return (listing->by_event ? put_events : put_records)(listing, timeline, error);
}

static gboolean start_answer(Listing *listing, GError **error)
{
    if (!(listing->fsn = nt_fsn_answer_start(listing->call)))
        return nt_call_start_journal_rows(listing->call, listing->by_event, error);
    return !listing->by_event || nt_fail(error, NT_ERROR_INVALID, "FSN holds notes, not events");
}

static gboolean finish_answer(Listing *listing, GError **error)
{
    return !listing->fsn || nt_fsn_answer_finish(listing->fsn, error);
}

static gboolean start_listing(NtCall *call, Listing *listing, GError **error)
{
    listing->call = call;
    listing->start.time_ms = NT_TIME_MAX;
    const char *pattern = nt_call_text(call, "regex");
    /* The evidence must be older than the read that it vouches for. */
    return nt_call_filter(call, &listing->filter, error) &&
           nt_call_field(call, "kind", NT_TEXT_DEVICE, &listing->kind, error) &&
           nt_call_flag(call, "events", &listing->by_event, error) &&
           nt_call_flag(call, "with-images", &listing->with_images, error) &&
           nt_call_device_paging(call, &listing->limit, &listing->start, error) &&
           (!pattern || (listing->expression = nt_expression_new(pattern, error))) &&
           (nt_call_text(call, "position") || nt_call_add_evidence(call, error)) &&
           nt_names_refresh(call->sink->tables->names, error) && start_answer(listing, error);
}

static gboolean answer_timeline(NtCall *call, NtText field, GError **error)
{
    g_auto(Listing) listing = {0};
    return nt_call_required(call, nt_text_names[field], error) &&
           start_listing(call, &listing, error) &&
           put_timeline(&listing, field, listing.filter.text[field], error) &&
           finish_answer(&listing, error);
}

static gboolean answer_journal(NtCall *call, GError **error)
{
    return answer_timeline(call, NT_TEXT_DEVICE, error);
}

static gboolean answer_transaction(NtCall *call, GError **error)
{
    return answer_timeline(call, NT_TEXT_TRANSACTION, error);
}

static gboolean answer_container(NtCall *call, GError **error)
{
    return answer_timeline(call, NT_TEXT_CONTAINER, error);
}

static gboolean was_ever_of_kind(const Listing *listing, const json_t *device)
{
    const json_t *changes = json_object_get(device, "changes");
    gboolean was = is_wanted_kind(listing, nt_json_text(device, "kind"));
    for (gsize i = 0; i < json_array_size(changes); i++)
        was |= is_wanted_kind(listing, nt_json_text(json_array_get(changes, i), "kind"));
    return was;
}

static int compare_slices(gconstpointer a, gconstpointer b)
{
    return nt_slice_compare(*(const NtSlice *)a, *(const NtSlice *)b);
}

/* The sorted names, as NtSlice, under which wanted records may show. */
static GArray *list_devices(const Listing *listing)
{
    NtNames *known = listing->call->sink->tables->names;
    GArray *names = listing->kind.len ? g_array_new(FALSE, FALSE, sizeof(NtSlice))
                                      : nt_names_list(known, NT_NAME_DEVICE);
    const char *name;
    json_t *device;
    json_object_foreach (nt_atlas_devices(listing->filter.atlas), name, device) {
        NtSlice text = nt_slice_of_text(name);
        if (!listing->kind.len || was_ever_of_kind(listing, device))
            g_array_append_val(names, text);
    }
    g_array_sort(names, compare_slices);
    return names;
}

static gboolean answer_events(NtCall *call, GError **error)
{
    gboolean by_note = FALSE;
    if (!nt_call_flag(call, "notes", &by_note, error))
        return FALSE;
    g_auto(Listing) listing = {.by_event = !by_note};
    if (!start_listing(call, &listing, error))
        return FALSE;
    if (listing.filter.text[NT_TEXT_DEVICE].len)
        return put_timeline(&listing, NT_TEXT_DEVICE, listing.filter.text[NT_TEXT_DEVICE], error) &&
               finish_answer(&listing, error);

    g_autoptr(GArray) names = list_devices(&listing);
    for (guint i = 0; i < names->len && !listing.is_full; i++) {
        NtSlice name = g_array_index(names, NtSlice, i);
        int order = nt_slice_compare(name, nt_slice_of_text(listing.start.device));
        if (order < 0 || nt_slice_equal(name, listing.only_device))
            continue;
        if (order > 0)
            listing.start = (NtDevicePosition){.time_ms = NT_TIME_MAX};
        listing.only_device = name;
        if (!put_timeline(&listing, NT_TEXT_DEVICE, name, error))
            return FALSE;
    }
    return finish_answer(&listing, error);
}

#define NARROWED                                                                                   \
    "transaction container kind regex with-images limit position format " NT_FILTER_PARAMETERS

const NtRoute nt_journal_routes[] = {
    {"GET", "/v1/journal", NT_ROLE_TELLER, answer_journal, "events " NARROWED, 0},
    {"GET", "/v1/transaction", NT_ROLE_TELLER, answer_transaction, "events " NARROWED, 0},
    {"GET", "/v1/container", NT_ROLE_TELLER, answer_container, "events " NARROWED, 0},
    {"GET", "/v1/events", NT_ROLE_TELLER, answer_events, "notes " NARROWED, 0},
    {0},
};
