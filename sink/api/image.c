/* The picture of a serial, as a device took it. */
#include "lib/write/image.h"
#include "lib/base/error.h"
#include "lib/query/page.h"
#include "lib/query/timeline.h"
#include "lib/query/trace.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"

enum {
    PIECE = 100
};

typedef struct {
    NtTables *tables;
    NtSerial serial;
    guint64 nth; /* counts down to 0 at the wanted image */
    NtJournalRow chunk;
    guint32 index;
} Wanted;

static gboolean look_in_journal(Wanted *wanted, const NtFilter *filter, GError **error)
{
    g_autoptr(NtTimeline) timeline = nt_timeline_new(wanted->tables, filter, NT_TEXT_DEVICE,
                                                     filter->text[NT_TEXT_DEVICE], PIECE);
    const NtEntry *entry;
    while (nt_timeline_next(timeline, &entry, error)) {
        if (!entry)
            return TRUE;
        if (entry->record.image_format && nt_serial_equal(&entry->record.serial, &wanted->serial) &&
            --wanted->nth == 0) {
            wanted->chunk = entry->chunk;
            wanted->index = entry->index;
            return TRUE;
        }
    }
    return FALSE;
}

/* The notes table says where in the journal to look. */
static gboolean look_at_sightings(Wanted *wanted, const NtFilter *filter, GError **error)
{
    g_autoptr(NtPlan) plan = nt_trace_plan(wanted->tables, &wanted->serial, FALSE);
    NtQuestion question = {
        .plan = plan, .filter = filter, .traced = &wanted->serial, .limit = PIECE};
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *position = NULL;
    do {
        g_autoptr(NtHitPage) page = nt_hit_page_read(&question, position, error);
        if (!page)
            return FALSE;
        for (guint i = 0; i < page->hits->len && wanted->nth; i++) {
            const NtRecord *record = &g_array_index(page->hits, NtHit, i).record;
            NtFilter there = *filter;
            there.from_ms = nt_record_time(record);
            there.to_ms = there.from_ms + 1;
            NtSlice device = there.text[NT_TEXT_DEVICE] = record->text[NT_TEXT_DEVICE];
            if (nt_serial_equal(&record->serial, &wanted->serial) &&
                g_hash_table_add(visited, g_strdup_printf("%" G_GINT64_FORMAT " %.*s",
                                                          there.from_ms, NT_SLICE_ARGS(device))) &&
                !look_in_journal(wanted, &there, error))
                return FALSE;
        }
        g_free(position);
        position = g_steal_pointer(&page->next);
    } while (position && wanted->nth);
    return TRUE;
}

static gboolean read_request(NtCall *call, Wanted *wanted, NtFilter *filter, GError **error)
{
    const char *serial = nt_call_required(call, "serial", error);
    if (!serial)
        return FALSE;
    if (!nt_serial_parse(nt_slice_of_text(serial), &wanted->serial, error)) {
        g_prefix_error(error, "serial \"%.70s\": ", serial);
        return FALSE;
    }
    gint64 last_ms = NT_TIME_MAX;
    gboolean ok = nt_call_filter(call, filter, error) &&
                  nt_call_time(call, "time", FALSE, &filter->from_ms, error) &&
                  nt_call_time(call, "time", TRUE, &last_ms, error) &&
                  nt_call_number(call, "nth", 1, G_MAXUINT32, &wanted->nth, error);
    filter->to_ms = last_ms + 1;
    return ok;
}

static gboolean answer_image(NtCall *call, GError **error)
{
    Wanted wanted = {.tables = call->sink->tables, .nth = 1};
    NtFilter filter;
    if (!read_request(call, &wanted, &filter, error) ||
        !nt_names_refresh(wanted.tables->names, error))
        return FALSE;
    gboolean is_placed = nt_call_text(call, "device") && nt_call_text(call, "time");
    if (!is_placed && nt_serial_unread(&wanted.serial))
        return nt_fail(error, NT_ERROR_INVALID,
                       "a serial with unread characters needs its device and its time");
    if (!(is_placed ? look_in_journal : look_at_sightings)(&wanted, &filter, error))
        return FALSE;
    if (wanted.nth)
        return nt_fail(error, NT_ERROR_NOT_FOUND, "there is no such image of %.70s",
                       nt_call_text(call, "serial"));

    g_autoptr(GString) image = g_string_new(NULL);
    NtImageFormat format;
    if (!nt_entry_read_image(wanted.tables, &wanted.chunk, wanted.index, image, &format, error))
        return FALSE;
    const char *type = nt_image_put(call->answer, nt_slice_of_buffer(image), format, error);
    if (type)
        call->content_type = type;
    return type != NULL;
}

const NtRoute nt_image_routes[] = {
    {"GET", "/v1/image", NT_ROLE_TELLER, answer_image, "serial time device nth", 0},
    {0},
};
