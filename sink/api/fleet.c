#include "lib/query/fleet.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"

static void put_agent_columns(NtCall *call, const json_t *state)
{
    static const char *const counts[] = {"backlog_blocks", "backlog_records", "files_refused"};
    nt_call_put_time(call, nt_json_int(state, "last_report") / 1000 * 1000);
    for (guint i = 0; i <= G_N_ELEMENTS(counts); i++) {
        if (!state)
            nt_rows_string(&call->rows, NULL);
        else if (i < G_N_ELEMENTS(counts))
            nt_rows_int(&call->rows, nt_json_int(state, counts[i]));
        else
            nt_rows_int(&call->rows, nt_json_int(state, "skew") / 1000);
    }
}

static const char *attribute_today(const NtFleetDevice *device, const char *name)
{
    const char *value = nt_device_attribute(device->entry, name, nt_now_ms());
    return !value && g_str_equal(name, "status") ? NT_IN_SERVICE : value;
}

static gboolean answer_devices(NtCall *call, GError **error)
{
    static const char *const columns[] = {"device",
                                          "kind",
                                          "label",
                                          "branch",
                                          "status",
                                          "agent",
                                          "complete_through",
                                          "gaps",
                                          "blocks_lost",
                                          "last_report",
                                          "backlog_blocks",
                                          "backlog_records",
                                          "files_refused",
                                          "clock_skew_seconds",
                                          NULL};
    g_autoptr(NtFleet) fleet = nt_fleet_load(call->sink->tables, error);
    if (!fleet || !nt_call_start_rows(call, columns, error))
        return FALSE;
    for (guint i = 0; i < fleet->devices->len; i++) {
        const NtFleetDevice *device = fleet->devices->pdata[i];
        nt_rows_string(&call->rows, device->name);
        for (const char *const *name = nt_device_attributes; *name; name++)
            nt_rows_string(&call->rows, attribute_today(device, *name));
        nt_rows_string(&call->rows, device->agent);
        nt_call_put_time(call, device->complete_through_ms / 1000 * 1000);
        gint64 gaps = 0;
        for (guint j = 0; j < device->gaps->len; j++) {
            NtGapReason reason = g_array_index(device->gaps, NtGap, j).reason;
            gaps += reason == NT_GAP_BLOCKS_LOST || reason == NT_GAP_SPOOL_REPLACED;
        }
        nt_rows_int(&call->rows, gaps);
        nt_rows_int(&call->rows, (gint64)device->blocks_lost);
        put_agent_columns(call, device->agent_state);
    }
    return TRUE;
}

static gboolean answer_gaps(NtCall *call, GError **error)
{
    static const char *const columns[] = {"device", "from",   "to",     "reason",
                                          "kind",   "branch", "status", NULL};
    NtSlice normal;
    if (!nt_call_field(call, "device", NT_TEXT_DEVICE, &normal, error))
        return FALSE;
    const char *only = nt_call_text(call, "device");
    g_autoptr(NtFleet) fleet = nt_fleet_load(call->sink->tables, error);
    if (!fleet || !nt_call_start_rows(call, columns, error))
        return FALSE;
    for (guint i = 0; i < fleet->devices->len; i++) {
        const NtFleetDevice *device = fleet->devices->pdata[i];
        for (guint j = 0;
             j < device->gaps->len && (!only || nt_fleet_device_is_named(device, only)); j++) {
            const NtGap *gap = &g_array_index(device->gaps, NtGap, j);
            nt_rows_string(&call->rows, device->name);
            nt_call_put_time(call, gap->from_ms / 1000 * 1000);
            nt_call_put_time(call, (gap->to_ms + 999) / 1000 * 1000);
            nt_rows_string(&call->rows, nt_gap_reason_names[gap->reason]);
            while (call->rows.column)
                nt_rows_string(&call->rows, attribute_today(device, columns[call->rows.column]));
        }
    }
    /* Every device has a gap, if only from its last report on, and a typo must not look covered. */
    return !only || call->rows.count > 0 ||
           nt_fail(error, NT_ERROR_NOT_FOUND, "no device is named \"%s\"", only);
}

const NtRoute nt_fleet_routes[] = {
    {"GET", "/v1/devices", NT_ROLE_TELLER, answer_devices, "format", 0},
    {"GET", "/v1/gaps", NT_ROLE_TELLER, answer_gaps, "device format", 0},
    {0},
};
