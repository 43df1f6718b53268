#include "sink/api/evidence.h"

#include "lib/base/program.h"
#include "lib/note/timestamp.h"
#include "lib/query/fleet.h"
#include "sink/retention/retention.h"

enum {
    GAPS_SHOWN = 10,
    /* Evidence is kept this many times as long as it took to gather. Older evidence claims less. */
    KEEP_FACTOR = 20,
};

static struct {
    GMutex lock;
    json_t *coverage;
    gint64 stale_at;
} kept;

typedef struct {
    const NtFleetDevice *device;
    const NtGap *gap;
} Shown;

static int compare_shown(gconstpointer a, gconstpointer b)
{
    const NtGap *left = ((const Shown *)a)->gap, *right = ((const Shown *)b)->gap;
    if (left->reason != right->reason)
        return (int)left->reason - (int)right->reason;
    return (left->from_ms > right->from_ms) - (left->from_ms < right->from_ms);
}

static json_t *time_json(GTimeZone *zone, gint64 time_ms)
{
    char text[NT_TIME_TEXT_BYTES];
    nt_time_format(time_ms / 1000 * 1000, nt_time_zone_offset_minutes(zone, time_ms), text);
    return time_ms > 0 ? json_string(text) : json_null();
}

static json_t *describe_gap(const Shown *one, GTimeZone *zone)
{
    const json_t *entry = one->device->entry;
    gint64 now_ms = nt_now_ms();
    return json_pack("{ss ss so so ss* ss* ss*}", "device", one->device->name, "reason",
                     nt_gap_reason_names[one->gap->reason], "from",
                     time_json(zone, one->gap->from_ms), "to", time_json(zone, one->gap->to_ms),
                     "kind", nt_device_attribute(entry, "kind", now_ms), "branch",
                     nt_device_attribute(entry, "branch", now_ms), "status",
                     nt_device_attribute(entry, "status", now_ms));
}

static json_t *summarise(const NtFleet *fleet, GTimeZone *zone)
{
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(Shown));
    int unknown = 0, with_losses = 0;
    gint64 through_ms = G_MAXINT64;
    for (guint i = 0; i < fleet->devices->len; i++) {
        const NtFleetDevice *device = fleet->devices->pdata[i];
        unknown += device->through_ms == 0;
        with_losses += device->blocks_lost > 0;
        if (device->through_ms)
            through_ms = MIN(through_ms, device->complete_through_ms);
        for (guint j = 0; j < device->gaps->len; j++)
            g_array_append_vals(shown, &(Shown){device, &g_array_index(device->gaps, NtGap, j)}, 1);
    }
    g_array_sort(shown, compare_shown);
    json_t *gaps = json_array();
    for (guint i = 0; i < MIN(shown->len, GAPS_SHOWN); i++)
        json_array_append_new(gaps, describe_gap(&g_array_index(shown, Shown, i), zone));
    return json_pack("{si si si so si so}", "devices", (int)fleet->devices->len, "unknown", unknown,
                     "with_losses", with_losses, "complete_through",
                     time_json(zone, through_ms == G_MAXINT64 ? 0 : through_ms), "gaps_in_all",
                     (int)shown->len, "gaps", gaps);
}

gboolean nt_call_add_evidence(NtCall *call, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&kept.lock);
    gint64 start = g_get_monotonic_time();
    if (start >= kept.stale_at) {
        g_autoptr(NtFleet) fleet = nt_fleet_load(call->sink->tables, error);
        gint64 expired_ms;
        if (!fleet || !nt_retention_horizon(call->sink, &expired_ms, error))
            return FALSE;
        json_decref(kept.coverage);
        kept.coverage = summarise(fleet, call->sink->config->zone);
        if (expired_ms)
            json_object_set_new(kept.coverage, "expired_until",
                                time_json(call->sink->config->zone, expired_ms));
        gint64 cost = g_get_monotonic_time() - start;
        kept.stale_at = start + MIN(KEEP_FACTOR * cost, 10 * G_TIME_SPAN_SECOND);
    }
    json_object_set(call->summary, "coverage", kept.coverage);
    return TRUE;
}
