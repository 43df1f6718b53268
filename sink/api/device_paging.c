#include "sink/api/device_paging.h"

#include "lib/base/error.h"

enum {
    PAGE_ROWS_MAX = 10000
};

gboolean nt_call_device_paging(const NtCall *call, guint64 *limit, NtDevicePosition *start,
                               GError **error)
{
    *limit = G_MAXUINT64;
    if (!nt_call_number(call, "limit", 1, PAGE_ROWS_MAX, limit, error))
        return FALSE;
    const char *text = nt_call_text(call, "position");
    if (!text)
        return TRUE;
    g_auto(GStrv) parts = g_strsplit(text, "-", 3);
    memset(start, 0, sizeof *start);
    return (g_strv_length(parts) == 3 &&
            g_ascii_string_to_signed(parts[0], 10, 0, NT_TIME_MAX, &start->time_ms, NULL) &&
            g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXUINT32, &start->skipped, NULL) &&
            strlen(parts[2]) / 2 < sizeof start->device &&
            nt_unhex(parts[2], start->device, strlen(parts[2]) / 2)) ||
           nt_fail(error, NT_ERROR_INVALID, "position \"%.60s\" is not the \"next\" of a page",
                   text);
}

void nt_call_set_next(NtCall *call, NtSlice device, gint64 time_ms, guint64 skipped)
{
    g_autofree char *name = nt_hex(device.data, device.len);
    json_object_set_new(
        call->summary, "next",
        json_sprintf("%" G_GINT64_FORMAT "-%" G_GUINT64_FORMAT "-%s", time_ms, skipped, name));
}
