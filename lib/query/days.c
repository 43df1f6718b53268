#include "lib/query/days.h"

#include "lib/base/error.h"
#include "lib/table/expired.h"
#include "lib/table/journal.h"

enum {
    /* Past this many bytes of days already known, a new scan is cheaper than reading on. */
    PASSED_BYTES_MAX = 128 * 1024
};

const char *const nt_day_state_names[] = {"reported",     "confirmed idle", "silent", "gap",
                                          "file refused", "out of service", NULL};
const char *const nt_seen_names[] = {"none", "imported", "delivered", NULL};

typedef struct {
    const NtAtlas *atlas;
    NtSlice name;
    const gint64 *starts_ms;
    guint count;
    NtDay *days;
    gsize passed_bytes;
    gint32 resume_hour; /* below NT_HOUR_UNKNOWN: the scan ran to its end */
} Marking;

/* The day of an instant, or the nearest one. */
static guint day_at(const Marking *marking, gint64 time_ms)
{
    guint low = 0, high = marking->count;
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        *(marking->starts_ms[middle] <= time_ms ? &low : &high) = middle;
    }
    return low;
}

static void mark_record(const Marking *marking, NtRecord record, NtSeen seen)
{
    gint64 time_ms = nt_record_time(&record);
    nt_atlas_resolve(marking->atlas, &record);
    NtDay *day = &marking->days[day_at(marking, time_ms)];
    if (time_ms >= marking->starts_ms[0] && time_ms < marking->starts_ms[marking->count] &&
        nt_slice_equal(record.text[NT_TEXT_DEVICE], marking->name))
        day->seen = MAX(day->seen, seen);
}

/* The key tells whether a chunk can add anything. If it can, its first record mostly settles it. */
static gboolean mark_chunk(const NtChunk *chunk, gpointer user_data, GError **error)
{
    Marking *marking = user_data;
    NtSeen seen = NT_SEEN_IMPORTED;
    for (guint i = 0; i < chunk->arrivals->len; i++)
        if (!g_str_has_prefix(g_array_index(chunk->arrivals, NtArrival, i).source, "import:"))
            seen = NT_SEEN_DELIVERED;
    NtUnpacker unpacker;
    nt_chunk_unpack(chunk, 0, NULL, &unpacker);

    gint32 hour = nt_place_hour(chunk->row.bytes);
    gint64 from_ms = g_array_index(chunk->arrivals, NtArrival, 0).received_ms, to_ms = from_ms;
    if (hour != NT_HOUR_UNKNOWN) {
        from_ms = (gint64)hour * NT_HOUR_MS;
        to_ms = from_ms + NT_HOUR_MS - 1;
    }
    guint first = day_at(marking, from_ms), last = day_at(marking, to_ms);
    const NtDay *days = marking->days;
    while (chunk->event != NT_EVENT_STATUS && MIN(days[first].seen, days[last].seen) < seen) {
        NtUnpacked unpacked = nt_unpacker_next(&unpacker, NULL);
        if (unpacked != NT_UNPACKED_RECORD)
            return unpacked == NT_UNPACKED_END ||
                   nt_fail(error, NT_ERROR_CORRUPT,
                           "a journal chunk is damaged; \"verify\" names it");
        mark_record(marking, unpacker.record, seen);
        marking->passed_bytes = 0;
    }
    marking->passed_bytes += chunk->records->len;
    if (hour == NT_HOUR_UNKNOWN || marking->passed_bytes < PASSED_BYTES_MAX ||
        MIN(days[first].seen, days[last].seen) < NT_SEEN_DELIVERED)
        return TRUE;
    marking->resume_hour = MIN(hour - 1, (gint32)((marking->starts_ms[first] - 1) / NT_HOUR_MS));
    return FALSE;
}

static gboolean mark_hours(NtTables *tables, guint32 code, gint32 first_hour, gint32 last_hour,
                           Marking *marking, GError **error)
{
    while (last_hour >= first_hour) {
        marking->passed_bytes = 0;
        marking->resume_hour = NT_HOUR_UNKNOWN - 1;
        NtJournalRow start = nt_journal_place(code, last_hour);
        NtJournalRow stop = nt_journal_place(code, first_hour - 1);
        NtScan scan = {.start = nt_slice(&start, NT_JOURNAL_PLACE_BYTES),
                       .stop = nt_slice(&stop, NT_JOURNAL_PLACE_BYTES)};
        if (!nt_journal_scan(tables->store, &scan, mark_chunk, marking, error))
            return FALSE;
        last_hour = marking->resume_hour;
    }
    return TRUE;
}

static gboolean is_out_of_service_at(const json_t *entry, gint64 time_ms)
{
    return g_strcmp0(nt_device_attribute(entry, "status", time_ms), NT_OUT_OF_SERVICE) == 0;
}

static gboolean is_out_of_service(const json_t *entry, NtPeriod day)
{
    const json_t *changes = json_object_get(entry, "changes");
    for (gsize i = 0; i < json_array_size(changes); i++) {
        gint64 from_ms = nt_json_int(json_array_get(changes, i), "from");
        if (!is_out_of_service_at(entry, CLAMP(from_ms, day.from_ms, day.to_ms - 1)))
            return FALSE;
    }
    return is_out_of_service_at(entry, day.from_ms);
}

static NtDay judge(const NtFleetDevice *device, NtPeriod day, NtSeen seen)
{
    if (seen == NT_SEEN_NONE && is_out_of_service(device->entry, day))
        return (NtDay){NT_DAY_OUT_OF_SERVICE, seen, NULL};
    if (!device->first_report_ms || day.to_ms <= device->first_report_ms)
        return (NtDay){
            NT_DAY_SILENT, seen,
            nt_gap_reason_names[device->first_report_ms ? NT_GAP_BEFORE_FIRST : NT_GAP_UNKNOWN]};
    for (guint i = 0; i < device->gaps->len; i++) {
        const NtGap *gap = &g_array_index(device->gaps, NtGap, i);
        if (gap->from_ms >= day.to_ms || gap->to_ms < day.from_ms)
            continue;
        if (gap->reason == NT_GAP_FILE_REFUSED)
            return (NtDay){NT_DAY_FILE_REFUSED, seen, NULL};
        if (gap->reason == NT_GAP_BLOCKS_LOST || gap->reason == NT_GAP_SPOOL_REPLACED)
            return (NtDay){NT_DAY_GAP, seen, nt_gap_reason_names[gap->reason]};
    }
    for (guint i = 0; i < device->watched->len; i++) {
        const NtPeriod *watched = &g_array_index(device->watched, NtPeriod, i);
        if (watched->from_ms >= day.to_ms || watched->to_ms <= day.from_ms)
            continue;
        if (watched->from_ms > day.from_ms || watched->to_ms < day.to_ms)
            return (NtDay){NT_DAY_SILENT, seen, "only part of the day is vouched for"};
        if (seen == NT_SEEN_IMPORTED)
            return (NtDay){NT_DAY_GAP, seen, "its agent delivered none of the imported sightings"};
        return (NtDay){seen ? NT_DAY_REPORTED : NT_DAY_IDLE, seen, NULL};
    }
    return (NtDay){
        NT_DAY_SILENT, seen,
        nt_gap_reason_names[day.to_ms > device->through_ms ? NT_GAP_NOT_YET : NT_GAP_UNKNOWN]};
}

static void mark_expired(gint64 hour_ms, gpointer user_data)
{
    const Marking *marking = user_data;
    for (guint i = day_at(marking, hour_ms); i <= day_at(marking, hour_ms + NT_HOUR_MS - 1); i++)
        marking->days[i] = (NtDay){NT_DAY_GAP, marking->days[i].seen, "deleted by retention"};
}

gboolean nt_days_read(NtTables *tables, const NtFleet *fleet, const NtFleetDevice *device,
                      const gint64 *starts_ms, guint count, NtDay *days, GError **error)
{
    memset(days, 0, count * sizeof *days);
    Marking marking = {fleet->atlas, nt_slice_of_text(device->name), starts_ms, count, days, 0, 0};
    g_autoptr(GArray) ids = nt_atlas_ids(fleet->atlas, marking.name);
    for (guint i = 0; i < ids->len; i++) {
        guint32 code = nt_names_code(tables->names, NT_NAME_DEVICE, g_array_index(ids, NtSlice, i));
        if (code && (!mark_hours(tables, code, nt_hour_of(MAX(starts_ms[0], 0)),
                                 nt_hour_of(starts_ms[count] - 1), &marking, error) ||
                     !mark_hours(tables, code, NT_HOUR_UNKNOWN, NT_HOUR_UNKNOWN, &marking, error)))
            return FALSE;
    }
    for (guint i = 0; i < count; i++)
        days[i] = judge(device, (NtPeriod){starts_ms[i], starts_ms[i + 1]}, days[i].seen);
    return nt_expired_hours(tables->store, ids, starts_ms[0], starts_ms[count] - 1, mark_expired,
                            &marking, error);
}
