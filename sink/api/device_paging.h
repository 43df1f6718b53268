/* `limit` and `position` for answers that go device by device. */
#pragma once

#include "sink/http/call.h"

typedef struct {
    char device[NT_TEXT_BYTES_MAX + 1]; /* empty: the first */
    gint64 time_ms;
    guint64 skipped; /* rows of that very time that earlier pages dealt with */
} NtDevicePosition;

/* Without the parameters, the limit is G_MAXUINT64 and `*start` is left alone. */
gboolean nt_call_device_paging(const NtCall *call, guint64 *limit, NtDevicePosition *start,
                               GError **error);

/* Puts the position of the next page into the summary. */
void nt_call_set_next(NtCall *call, NtSlice device, gint64 time_ms, guint64 skipped);
