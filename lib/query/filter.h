/* Narrows a query by time and by fields. */
#pragma once

#include "lib/query/atlas.h"

/* It owns nothing. */
typedef struct {
    const NtAtlas *atlas;
    gint64 from_ms, to_ms;  /* `to_ms` is not included */
    NtSlice text[NT_TEXTS]; /* in normal form; empty: any */
    guint verdicts, events; /* a bit for each that is wanted; 0: any */
} NtFilter;

static inline NtFilter nt_filter_any(const NtAtlas *atlas)
{
    return (NtFilter){.atlas = atlas, .to_ms = NT_TIME_MAX + 1};
}

/* Resolves the record's device and branch, and says whether it is wanted. A device is wanted by
 * its registered name or by the id that it reported. */
gboolean nt_filter_apply(const NtFilter *filter, NtRecord *record);
