#include "sink/watch/alerts.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/base/program.h"

#define TIME_BYTES 6
#define TIME_CEILING ((G_GINT64_CONSTANT(1) << 8 * TIME_BYTES) - 1)

/* The qualifiers of an alert's cells. */
#define FACTS "f"
#define ACKNOWLEDGED "k"
#define SENT "s"

static NtRegistryRow row_of(NtKind kind, const NtAlertKey *key)
{
    NtRegistryRow row = nt_registry_row(kind, NULL);
    memcpy(row.bytes + 1, key, sizeof *key);
    return row;
}

/* The lowest key of a time. */
static NtAlertKey key_at(gint64 time_ms)
{
    NtAlertKey key = {0};
    if (time_ms != NT_TIME_UNKNOWN)
        nt_store_be(key.bytes, (guint64)(TIME_CEILING - time_ms), TIME_BYTES);
    return key;
}

/* Takes `facts`. */
static void add_alert(json_t *raising, gint64 time_ms, const GString *subject, json_t *facts)
{
    NtAlertKey key = key_at(time_ms);
    memcpy(key.bytes + TIME_BYTES, nt_digest(nt_slice_of_buffer(subject)).bytes,
           sizeof key - TIME_BYTES);
    g_autofree char *hex = nt_hex(&key, sizeof key);
    json_object_set_new(facts, "raised", json_integer(nt_now_ms()));
    json_object_set_new(raising, hex, facts);
}

/* As a note's cell has it, but with names in place of one store's codes. Frozen. */
static void put_sighting_identity(GString *out, const NtRecord *record)
{
    nt_put(out, &record->serial, sizeof record->serial);
    nt_put_byte(out, record->supplied & NT_SUPPLIED_EVENT ? 0 : record->event);
    nt_put_byte(out, record->verdict);
    nt_put_byte(out, record->outcome);
    nt_put_varint(out, record->ordinal);
    for (NtText field = 0; field < NT_TEXTS; field++) {
        if (record->text[field].len && !(record->supplied >> field & 1)) {
            nt_put_byte(out, field);
            nt_put_sized(out, record->text[field]);
        }
    }
}

static void set_text(json_t *facts, const char *name, NtSlice text)
{
    if (text.len)
        json_object_set_new(facts, name, json_stringn((const char *)text.data, text.len));
}

void nt_alerts_add_hit(json_t *raising, const NtWatchSnapshot *snapshot, const NtRecord *record,
                       const NtWatchHit *hit, gboolean from_history)
{
    static const NtText shown[] = {NT_TEXT_DEVICE, NT_TEXT_BRANCH,      NT_TEXT_CURRENCY,
                                   NT_TEXT_VALUE,  NT_TEXT_TRANSACTION, NT_TEXT_CONTAINER};
    NtWatchEntry entry = nt_watch_snapshot_entry(snapshot, nt_watch_snapshot_number(snapshot, hit));
    char entry_text[NT_SELECTOR_TEXT_BYTES], serial[NT_SERIAL_TEXT_BYTES];
    nt_selector_format(&entry.selector, entry_text);
    nt_serial_format(&record->serial, serial);
    json_t *facts =
        json_pack("{ss ss ss ss ss ss sI si}", "kind", "watchlist", "match",
                  nt_match_names[hit->match], "entry", entry_text, "serial", serial, "event",
                  nt_event_names[record->event], "found", from_history ? "history" : "intake",
                  "time", (json_int_t)nt_record_time(record), "offset", record->offset_minutes);
    set_text(facts, "list", hit->list);
    set_text(facts, "note", entry.note);
    for (guint i = 0; i < G_N_ELEMENTS(shown); i++)
        set_text(facts, nt_text_names[shown[i]], record->text[shown[i]]);

    g_autoptr(GString) subject = g_string_new("w");
    nt_put_sized(subject, hit->list);
    nt_watch_entry_put_identity(subject, &entry);
    put_sighting_identity(subject, record);
    add_alert(raising, record->time_ms, subject, facts);
}

void nt_alerts_add_shared_device(json_t *raising, const char *device, const char *agents,
                                 gint64 time_ms)
{
    g_autoptr(GString) subject = g_string_new(NULL);
    g_string_printf(subject, "d%s\n%s", device, agents);
    add_alert(raising, time_ms, subject,
              json_pack("{ss ss ss sI}", "kind", "device", "device", device, "agents", agents,
                        "time", (json_int_t)time_ms));
}

/* Gathers the cells of each row into an alert. */
typedef struct {
    NtAlertFunc found;
    gpointer user_data;
    NtAlert alert;
    gboolean holding, stopped;
    GError *error;
} Reading;

static void hand_over(Reading *reading)
{
    if (reading->holding && !reading->stopped)
        reading->stopped = !reading->found(&reading->alert, reading->user_data);
    json_decref(reading->alert.facts);
    json_decref(reading->alert.acknowledgement);
    reading->alert = (NtAlert){0};
    reading->holding = FALSE;
}

static gboolean take_cell(const NtCell *cell, gpointer user_data)
{
    Reading *reading = user_data;
    NtAlert *alert = &reading->alert;
    if (memcmp(&alert->key, cell->row.data + 1, sizeof alert->key) != 0)
        hand_over(reading);
    memcpy(&alert->key, cell->row.data + 1, sizeof alert->key);
    reading->holding = TRUE;
    json_t **slot = nt_slice_equal(cell->qualifier, nt_slice_of_text(FACTS)) ? &alert->facts
                    : nt_slice_equal(cell->qualifier, nt_slice_of_text(ACKNOWLEDGED))
                        ? &alert->acknowledgement
                        : NULL;
    alert->sent |= slot == NULL;
    if (slot && !(*slot = nt_json_parse(cell->value, NULL)))
        return nt_fail(&reading->error, NT_ERROR_CORRUPT, "an alert is damaged");
    return !reading->stopped;
}

static gboolean finish_reading(Reading *reading, gboolean read, GError **error)
{
    gboolean ok = nt_pass_on(read, g_steal_pointer(&reading->error), error);
    reading->stopped |= !ok;
    hand_over(reading);
    return ok;
}

gboolean nt_alerts_get(NtStore *store, const GArray *keys, NtAlertFunc found, gpointer user_data,
                       GError **error)
{
    g_autofree NtRegistryRow *rows = g_new(NtRegistryRow, keys->len);
    for (guint i = 0; i < keys->len; i++)
        rows[i] = row_of(NT_KIND_ALERT, &g_array_index(keys, NtAlertKey, i));
    Reading reading = {.found = found, .user_data = user_data};
    return keys->len == 0 || finish_reading(&reading,
                                            nt_store_get(store, NT_FAMILY_REGISTRY, rows->bytes,
                                                         keys->len, take_cell, &reading, error),
                                            error);
}

typedef struct {
    gint64 from_ms, to_ms;
    NtAlertFunc found;
    gpointer user_data;
} Period;

static gboolean pass_if_in_period(const NtAlert *alert, gpointer user_data)
{
    Period *period = user_data;
    gint64 time_ms = nt_json_int(alert->facts, "time");
    return !alert->facts || time_ms < period->from_ms || time_ms >= period->to_ms ||
           period->found(alert, period->user_data);
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(NtAlertKey));
}

gboolean nt_alerts_scan(NtStore *store, const NtAlertKey *start, gint64 from_ms, gint64 to_ms,
                        NtAlertFunc found, gpointer user_data, GError **error)
{
    NtAlertKey beyond_all;
    memset(&beyond_all, 0xFF, sizeof beyond_all);
    const NtAlertKey parts[][2] = {
        {key_at(NT_TIME_UNKNOWN), key_at(NT_TIME_MAX + 1)},
        {key_at(MAX(to_ms, 0)), from_ms > 0 ? key_at(from_ms - 1) : beyond_all},
    };
    Period period = {from_ms, to_ms, found, user_data};
    Reading reading = {.found = pass_if_in_period, .user_data = &period};
    for (guint i = 0; i < G_N_ELEMENTS(parts) && !reading.stopped; i++) {
        const NtAlertKey *low = compare_keys(start, &parts[i][0]) > 0 ? start : &parts[i][0];
        NtRegistryRow first = row_of(NT_KIND_ALERT, low), end = row_of(NT_KIND_ALERT, &parts[i][1]);
        NtScan scan = {.start = nt_slice(&first, sizeof first), .stop = nt_slice(&end, sizeof end)};
        if (compare_keys(low, &parts[i][1]) < 0 &&
            !finish_reading(
                &reading,
                nt_store_scan(store, NT_FAMILY_REGISTRY, &scan, take_cell, &reading, error), error))
            return FALSE;
    }
    return TRUE;
}

static void add_cell(NtBatch *batch, NtKind kind, const NtAlertKey *key, const char *qualifier,
                     NtSlice value)
{
    nt_batch_add(batch, NT_FAMILY_REGISTRY, row_of(kind, key).bytes, nt_slice_of_text(qualifier),
                 value);
}

static gboolean note_held(const NtAlert *alert, gpointer held)
{
    g_autofree char *hex = nt_hex(&alert->key, sizeof alert->key);
    if (alert->facts)
        json_object_set_new(held, hex, json_boolean(alert->sent));
    return TRUE;
}

gboolean nt_alerts_stage(NtStore *store, json_t *raising, NtBatch *batch, GError **error)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(NtAlertKey));
    g_autoptr(json_t) held = json_object();
    NtAlertKey key;
    const char *hex;
    json_t *facts;
    json_object_foreach (raising, hex, facts)
        if (nt_unhex(hex, &key, sizeof key))
            g_array_append_val(keys, key);
    g_array_sort(keys, compare_keys);
    if (!nt_alerts_get(store, keys, note_held, held, error))
        return FALSE;

    g_autoptr(GString) value = g_string_new(NULL);
    json_object_foreach (raising, hex, facts) {
        nt_unhex(hex, &key, sizeof key);
        if (!json_object_get(held, hex)) {
            nt_json_put(g_string_truncate(value, 0), facts);
            add_cell(batch, NT_KIND_ALERT, &key, FACTS, nt_slice_of_buffer(value));
        }
        /* Even if the alert is there: a failed write may have stored it without this. */
        if (!nt_json_true(held, hex))
            add_cell(batch, NT_KIND_ALERT_UNSENT, &key, NULL, nt_slice(NULL, 0));
    }
    return TRUE;
}

static gboolean note_exists(const NtAlert *alert, gpointer exists)
{
    *(gboolean *)exists = alert->facts != NULL;
    return TRUE;
}

gboolean nt_alert_acknowledge(NtStore *store, const NtAlertKey *key, const json_t *acknowledgement,
                              gboolean *first, GError **error)
{
    g_autoptr(GArray) keys = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *key), key, 1);
    gboolean exists = FALSE;
    if (!nt_alerts_get(store, keys, note_exists, &exists, error))
        return FALSE;
    if (!exists)
        return nt_fail(error, NT_ERROR_NOT_FOUND, "no alert has this key");
    NtRegistryRow row = row_of(NT_KIND_ALERT, key);
    g_autoptr(GBytes) value = nt_json_bytes(acknowledgement);
    NtCell cell = {nt_slice(&row, sizeof row), nt_slice_of_text(ACKNOWLEDGED),
                   nt_slice_of_bytes(value)};
    return nt_store_swap(store, NT_FAMILY_REGISTRY, &cell, NULL, first, error);
}

typedef struct {
    GArray *keys;
    guint most;
} Unsent;

static gboolean collect_key(const NtCell *cell, gpointer user_data)
{
    Unsent *unsent = user_data;
    return g_array_append_vals(unsent->keys, cell->row.data + 1, 1)->len < unsent->most;
}

gboolean nt_alerts_unsent(NtStore *store, const NtAlertKey *after, guint most, GArray *keys,
                          GError **error)
{
    NtRegistryRow start = row_of(NT_KIND_ALERT_UNSENT, after);
    start.bytes[1 + sizeof *after] = 1;
    return nt_registry_scan(store, &start, 1, collect_key, &(Unsent){keys, most}, error);
}

gboolean nt_alerts_mark_sent(NtStore *store, const GArray *keys, GError **error)
{
    g_autoptr(NtBatch) marks = nt_batch_new(), unsent = nt_batch_new();
    for (guint i = 0; i < keys->len; i++) {
        const NtAlertKey *key = &g_array_index(keys, NtAlertKey, i);
        add_cell(marks, NT_KIND_ALERT, key, SENT, nt_slice(NULL, 0));
        add_cell(unsent, NT_KIND_ALERT_UNSENT, key, NULL, nt_slice(NULL, 0));
    }
    return keys->len == 0 ||
           (nt_store_put(store, marks, error) && nt_store_remove(store, unsent, error));
}
