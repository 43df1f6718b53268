/* One pass of retention. Its unit is a device's hour, because copies of a sighting can lie in
 * several of its chunks. docs/retention.md gives the rules. */
#pragma once

#include "lib/table/removal.h"

typedef struct {
    guint64 hours, records; /* a record counts once for each chunk that holds it */
} NtExpiryCount;

typedef struct {
    /* By the sink's clock. An hour expires once all its arrivals were stored by `until_ms`. */
    gint64 until_ms;
    gint64 first_run_ms; /* an arrival that has no time counts as stored then */
    gint64 clock_set_ms; /* and one that claims to be older than that, then */

    gboolean is_preview;
    gsize batch_bytes;
    guint batch_hours;

    /* All of these get `pace.user_data`. */
    NtPace pace;
    /* Reads anew what is to be spared: before each batch, and again before its journal goes. */
    gboolean (*refresh)(gpointer user_data, GError **error);
    gboolean (*spares)(const NtRecord *record, gpointer user_data);
    /* Runs before a batch's journal goes, and can prevent that. */
    gboolean (*announce)(const NtExpiryCount *batch, gpointer user_data, GError **error);

    /* Out. The spared and the damaged are old enough, but stay. */
    NtExpiryCount expired, spared, damaged;
} NtExpiry;

/* After a failure a removal may be pending. Only one pass may run at a time, unless it previews. */
gboolean nt_expiry_run(NtTables *tables, NtExpiry *expiry, GError **error);
