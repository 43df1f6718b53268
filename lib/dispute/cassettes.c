#include "lib/dispute/cassettes.h"

#include "lib/base/error.h"
#include "lib/dispute/wording.h"
#include "lib/table/expired.h"

#define LOOK_BACK_MS (G_GINT64_CONSTANT(92) * 24 * NT_HOUR_MS)

enum {
    MATCHES_MAX = 50
};

typedef struct {
    NtDisputed *note;
    gint64 from_ms;
    json_t *unloaded; /* container ("": all) to its last unload before the period */
    json_t *loaded;   /* container ("": not named) to its last load that still counts */
    gint64 filled_from_ms, filled_to_ms; /* when the container in hand got its notes */
    json_t *blind;                       /* the loaded containers for which no note is known yet */
    gint64 notes, unread;
    NtMatch best;
    gboolean lacks_own, lacks_fillings; /* retention may have taken them */
    json_t *matches;
    GError *error;
} Check;

/* With no serial to report, a status record stands for the event that it names. */
static gboolean is_event(const NtRecord *record, NtEvent event)
{
    return record->event == event ||
           (record->event == NT_EVENT_STATUS &&
            nt_slice_equal(record->text[NT_TEXT_STATUS], nt_slice_of_text(nt_event_names[event])));
}

static gint64 last_time(const json_t *times, NtSlice container)
{
    return json_integer_value(
        json_object_getn(times, container.len ? (const char *)container.data : "", container.len));
}

static void note_time(json_t *times, const NtRecord *record)
{
    NtSlice container = record->text[NT_TEXT_CONTAINER];
    json_object_setn_new(times, container.len ? (const char *)container.data : "", container.len,
                         json_integer(MAX(last_time(times, container), nt_record_time(record))));
}

static void find_unload(const NtEntry *entry, gpointer user_data)
{
    Check *check = user_data;
    if (is_event(&entry->record, NT_EVENT_UNLOAD) &&
        nt_record_time(&entry->record) < check->from_ms)
        note_time(check->unloaded, &entry->record);
}

static void compare(Check *check, const NtEntry *entry)
{
    const NtRecord *record = &entry->record;
    if (!record->serial.len || record->outcome)
        return;
    guint unread = nt_serial_unread(&record->serial);
    check->notes++;
    check->unread += unread == record->serial.len;
    NtMatch match = nt_disputed_match(check->note, &record->serial);
    if (match == NT_MATCH_NONE || nt_disputed_differs(check->note, record))
        return;
    if (!check->error && (match < check->best || json_array_size(check->matches) < MATCHES_MAX))
        nt_disputed_exhibit(check->note, entry, check->matches, &check->error);
    check->best = MIN(check->best, match);
}

static void take_load(const NtEntry *entry, gpointer user_data)
{
    Check *check = user_data;
    const NtRecord *record = &entry->record;
    NtSlice container = record->text[NT_TEXT_CONTAINER];
    gint64 emptied_ms =
        MAX(last_time(check->unloaded, container), last_time(check->unloaded, nt_slice(NULL, 0)));
    if (!is_event(record, NT_EVENT_LOAD) || nt_record_time(record) < emptied_ms)
        return;
    note_time(check->loaded, record);
    if (!record->serial.len)
        note_time(check->blind, record);
    compare(check, entry);
}

static void find_emptying(const NtEntry *entry, gpointer user_data)
{
    Check *check = user_data;
    gint64 time_ms = nt_record_time(&entry->record);
    if (is_event(&entry->record, NT_EVENT_UNLOAD) &&
        time_ms < MIN(check->filled_to_ms, check->from_ms))
        check->filled_from_ms = MAX(check->filled_from_ms, time_ms);
}

static void take_filling(const NtEntry *entry, gpointer user_data)
{
    Check *check = user_data;
    const NtRecord *record = &entry->record;
    gint64 time_ms = nt_record_time(record);
    gboolean fills = record->event == NT_EVENT_SORT || record->event == NT_EVENT_COUNT ||
                     record->event == NT_EVENT_TRANSFER_IN ||
                     record->event == NT_EVENT_TRANSFER_OUT;
    if (fills && time_ms >= check->filled_from_ms && time_ms <= check->filled_to_ms)
        compare(check, entry);
}

static gboolean read_containers(Check *check, GError **error)
{
    const char *name;
    json_t *loaded_ms;
    json_object_foreach (check->loaded, name, loaded_ms) {
        NtSlice container = nt_slice_of_text(name);
        NtTables *tables = check->note->tables;
        gint64 notes_before = check->notes;
        check->filled_to_ms = json_integer_value(loaded_ms);
        check->filled_from_ms = check->filled_to_ms - LOOK_BACK_MS;
        if (container.len &&
            (!nt_indexed_read(tables, NT_TEXT_CONTAINER, container, find_emptying, check, error) ||
             !nt_indexed_read(tables, NT_TEXT_CONTAINER, container, take_filling, check, error)))
            return FALSE;
        if (check->notes > notes_before)
            json_object_del(check->blind, name);
    }
    return TRUE;
}

static gboolean find_expired(Check *check, const char *device, gint64 to_ms, GError **error)
{
    NtStore *store = check->note->tables->store;
    g_autoptr(GArray) ids = nt_atlas_ids(check->note->atlas, nt_slice_of_text(device));
    gint64 until_ms, loaded_ms = check->from_ms;
    if (!nt_expired_until(store, &until_ms, error))
        return FALSE;
    const char *name;
    json_t *time;
    json_object_foreach (check->loaded, name, time)
        loaded_ms = MIN(loaded_ms, json_integer_value(time));
    check->lacks_fillings = until_ms && until_ms >= loaded_ms - LOOK_BACK_MS;
    return nt_expired_any(store, ids, check->from_ms - LOOK_BACK_MS, to_ms, &check->lacks_own,
                          error);
}

static const char *answer_of(const Check *check)
{
    if (check->best != NT_MATCH_NONE)
        return check->best == NT_MATCH_EXACT && !check->lacks_own ? "in-cassettes"
                                                                  : "possibly-in-cassettes";
    return !check->lacks_own && !check->lacks_fillings && check->notes && !check->unread &&
                   json_object_size(check->blind) == 0
               ? "not-in-cassettes"
               : "cassettes-unknown";
}

json_t *nt_cassettes_check(NtDisputed *note, const char *device, gint64 from_ms, gint64 to_ms,
                           GError **error)
{
    g_autoptr(json_t) unloaded = json_object(), loaded = json_object(), blind = json_object();
    g_autoptr(json_t) matches = json_array();
    Check check = {.note = note,
                   .from_ms = from_ms,
                   .unloaded = unloaded,
                   .loaded = loaded,
                   .blind = blind,
                   .best = NT_MATCH_NONE,
                   .matches = matches};
    gint64 since_ms = from_ms - LOOK_BACK_MS;
    gboolean read = nt_device_read(note->tables, note->atlas, device, since_ms, from_ms,
                                   find_unload, &check, error) &&
                    nt_device_read(note->tables, note->atlas, device, since_ms, to_ms, take_load,
                                   &check, error) &&
                    read_containers(&check, error) && find_expired(&check, device, to_ms, error);
    if (!nt_pass_on(read, check.error, error))
        return NULL;
    json_t *loads = json_array(), *time;
    const char *name;
    json_object_foreach (loaded, name, time)
        json_array_append_new(loads, json_pack("{ss? so}", "container", *name ? name : NULL, "time",
                                               nt_time_json(note->zone, json_integer_value(time))));
    const char *answer = answer_of(&check);
    return json_pack("{ss ss so sI sO}", "answer", answer, "text",
                     nt_dispute_wording(answer, NT_ENGLISH), "loads", loads, "notes",
                     (json_int_t)check.notes, "matches", matches);
}
