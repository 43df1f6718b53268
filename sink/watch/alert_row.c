#include "sink/watch/alert_row.h"

#include "lib/base/crypto.h"

const char *const nt_alert_columns[] = {
    "key",       "time",   "kind",   "state", "list",     "entry",        "match",
    "serial",    "device", "branch", "event", "currency", "value",        "transaction",
    "container", "note",   "agents", "found", "raised",   "acknowledged", "acknowledged_by",
    "comment",   NULL};

static void put_own_time(NtRows *rows, gint64 time_ms, GTimeZone *zone)
{
    if (time_ms > 0)
        nt_rows_time(rows, time_ms, nt_time_zone_offset_minutes(zone, time_ms));
    else
        nt_rows_string(rows, NULL);
}

static NtSlice fact(const NtAlert *alert, const char *name)
{
    return nt_slice_of_text(nt_json_text(alert->facts, name));
}

/* Writes the facts that the columns name, up to the column `end`. */
static void put_facts_until(NtRows *rows, const NtAlert *alert, const char *end)
{
    while (!g_str_equal(rows->columns[rows->column], end))
        nt_rows_text(rows, fact(alert, rows->columns[rows->column]));
}

void nt_rows_alert(NtRows *rows, const NtAlert *alert, const NtAtlas *atlas, GTimeZone *zone)
{
    NtRecord place = {.time_ms = nt_json_int(alert->facts, "time")};
    place.text[NT_TEXT_DEVICE] = fact(alert, "device");
    place.text[NT_TEXT_BRANCH] = fact(alert, "branch");
    nt_atlas_resolve(atlas, &place);

    g_autofree char *key = nt_hex(&alert->key, sizeof alert->key);
    nt_rows_string(rows, key);
    if (json_object_get(alert->facts, "offset"))
        nt_rows_time(rows, place.time_ms, (int)nt_json_int(alert->facts, "offset"));
    else
        put_own_time(rows, place.time_ms, zone);
    put_facts_until(rows, alert, "state");
    nt_rows_string(rows, alert->acknowledgement ? "acknowledged" : "open");
    put_facts_until(rows, alert, "device");
    nt_rows_text(rows, place.text[NT_TEXT_DEVICE]);
    nt_rows_text(rows, place.text[NT_TEXT_BRANCH]);
    put_facts_until(rows, alert, "value");
    nt_rows_decimal(rows, fact(alert, "value"));
    put_facts_until(rows, alert, "raised");
    put_own_time(rows, nt_json_int(alert->facts, "raised"), zone);
    put_own_time(rows, nt_json_int(alert->acknowledgement, "time"), zone);
    nt_rows_string(rows, nt_json_text(alert->acknowledgement, "user"));
    nt_rows_string(rows, nt_json_text(alert->acknowledgement, "comment"));
}
