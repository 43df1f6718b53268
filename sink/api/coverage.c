/* The signed device-by-day table. */
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/base/seal.h"
#include "lib/query/days.h"
#include "sink/api/asking.h"
#include "sink/api/device_paging.h"
#include "sink/api/routes.h"

enum {
    DAYS_MAX = 400,
    DATE_BYTES = sizeof "2021-02-24",
    DAY_MS = 24 * 3600 * 1000,
};

typedef struct {
    NtCall *call;
    guint count;
    gint64 starts_ms[DAYS_MAX + 1];
    char dates[DAYS_MAX][DATE_BYTES];
    guint64 limit;
    NtDevicePosition start;
    gint64 counts[NT_DAY_STATES];
    GChecksum *checksum;
    gsize hashed; /* of the answer in memory */
} Table;

static void format_time(const NtCall *call, gint64 time_ms, char text[NT_TIME_TEXT_BYTES])
{
    nt_time_format(time_ms, nt_time_zone_offset_minutes(call->sink->config->zone, time_ms), text);
}

/* `day` counts dates from 1970. A midnight that a clock change skips becomes the next instant. */
static gint64 start_of_day(GTimeZone *zone, gint64 day)
{
    gint64 local = day * (DAY_MS / 1000);
    int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &local);
    return (local - g_time_zone_get_offset(zone, interval)) * 1000;
}

static gint64 day_of(GTimeZone *zone, gint64 time_ms)
{
    return (time_ms + (gint64)nt_time_zone_offset_minutes(zone, time_ms) * 60 * 1000) / DAY_MS;
}

static gboolean read_days(Table *table, GError **error)
{
    NtCall *call = table->call;
    gint64 from_ms = 0, to_ms = 0;
    if (!nt_call_required(call, "from", error) || !nt_call_required(call, "to", error) ||
        !nt_call_period(call, &from_ms, &to_ms, error))
        return FALSE;
    GTimeZone *zone = call->sink->config->zone;
    gint64 first = day_of(zone, from_ms), count = MAX(day_of(zone, to_ms - 1) - first + 1, 1);
    if (count > DAYS_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "the period has %ld days; a table holds %d",
                       (long)count, DAYS_MAX);
    table->count = (guint)count;
    table->starts_ms[0] = start_of_day(zone, first);
    for (guint i = 0; i < table->count; i++) {
        char text[NT_TIME_TEXT_BYTES];
        nt_time_format((first + i) * DAY_MS, 0, text);
        g_strlcpy(table->dates[i], text, DATE_BYTES);
        table->starts_ms[i + 1] = start_of_day(zone, first + i + 1);
    }
    return TRUE;
}

static void hash_answer(Table *table)
{
    const GString *answer = table->call->answer;
    g_checksum_update(table->checksum, (const guchar *)answer->str + table->hashed,
                      (gssize)(answer->len - table->hashed));
    nt_call_relieve(table->call);
    table->hashed = answer->len;
}

/* FALSE once the page is full. */
static gboolean put_device(Table *table, const NtFleetDevice *device, const NtDay *days)
{
    NtRows *rows = &table->call->rows;
    gboolean is_resumed = g_str_equal(device->name, table->start.device);
    for (guint64 i = is_resumed ? table->start.skipped : 0; i < table->count; i++) {
        if (rows->count == table->limit) {
            nt_call_set_next(table->call, nt_slice_of_text(device->name), 0, i);
            return FALSE;
        }
        gint64 end_ms = table->starts_ms[i + 1] - 1;
        nt_rows_string(rows, device->name);
        nt_rows_string(rows, table->dates[i]);
        nt_rows_string(rows, nt_device_attribute(device->entry, "kind", end_ms));
        nt_rows_string(rows, nt_device_attribute(device->entry, "branch", end_ms));
        nt_rows_string(rows, nt_day_state_names[days[i].state]);
        nt_rows_decimal(rows, nt_slice_of_text(days[i].state <= NT_DAY_IDLE ? "true" : "false"));
        nt_rows_string(rows, nt_seen_names[days[i].seen]);
        nt_rows_string(rows, days[i].reason);
        table->counts[days[i].state]++;
    }
    hash_answer(table);
    return TRUE;
}

static void add_manifest(Table *table)
{
    NtCall *call = table->call;
    hash_answer(table);
    json_t *counts = json_object();
    for (NtDayState state = 0; state < NT_DAY_STATES; state++)
        json_object_set_new(counts, nt_day_state_names[state], json_integer(table->counts[state]));
    char now[NT_TIME_TEXT_BYTES];
    format_time(call, nt_now_ms() / 1000 * 1000, now);
    gboolean is_whole = !nt_call_text(call, "position") && !json_object_get(call->summary, "next");
    json_t *manifest = json_pack(
        "{ss ss ss ss s{ss ss ss} ss* sb ss sI so}", "kind", "coverage", "result_sha256",
        g_checksum_get_string(table->checksum), "who", nt_json_text(call->user, "name"), "when",
        now, "period", "from", table->dates[0], "to", table->dates[table->count - 1], "time_zone",
        g_time_zone_get_identifier(call->sink->config->zone), "device",
        nt_call_text(call, "device"), "whole", is_whole, "format",
        nt_format_names[call->rows.format], "rows", (json_int_t)call->rows.count, "counts", counts);
    nt_json_seal(manifest, &call->sink->config->key);
    nt_call_note(call, "result_sha256", json_string(g_checksum_get_string(table->checksum)));
    json_object_set_new(call->summary, "manifest", manifest);
}

static gboolean answer_coverage(NtCall *call, GError **error)
{
    static const char *const columns[] = {"device",  "day",       "kind",   "branch", "state",
                                          "covered", "sightings", "reason", NULL};
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    Table table = {.call = call, .checksum = checksum};
    NtSlice only = {0};
    if (!read_days(&table, error) ||
        !nt_call_device_paging(call, &table.limit, &table.start, error) ||
        !nt_call_field(call, "device", NT_TEXT_DEVICE, &only, error) ||
        !nt_call_start_rows(call, columns, error))
        return FALSE;
    g_autoptr(NtFleet) fleet = nt_fleet_load(call->sink->tables, error);
    if (!fleet)
        return FALSE;
    for (guint i = 0; i < fleet->devices->len; i++) {
        const NtFleetDevice *device = fleet->devices->pdata[i];
        if (strcmp(device->name, table.start.device) < 0 ||
            (only.len && !nt_fleet_device_is_named(device, (const char *)only.data)))
            continue;
        NtDay days[DAYS_MAX];
        if (!nt_days_read(call->sink->tables, fleet, device, table.starts_ms, table.count, days,
                          error))
            return FALSE;
        if (!put_device(&table, device, days))
            break;
    }
    add_manifest(&table);
    return TRUE;
}

const NtRoute nt_coverage_routes[] = {
    {"GET", "/v1/coverage", NT_ROLE_AUDITOR, answer_coverage,
     "from to device limit position format", 0},
    {0},
};
