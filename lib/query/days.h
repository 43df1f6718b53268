/* What is known of a device, day by day. */
#pragma once

#include "lib/query/fleet.h"

typedef enum {
    NT_DAY_REPORTED,
    NT_DAY_IDLE,
    NT_DAY_SILENT,
    NT_DAY_GAP,
    NT_DAY_FILE_REFUSED,
    NT_DAY_OUT_OF_SERVICE,
    NT_DAY_STATES,
} NtDayState;

extern const char *const nt_day_state_names[];

/* Where a day's sightings came from. Any from an agent outweigh the imported. */
typedef enum {
    NT_SEEN_NONE,
    NT_SEEN_IMPORTED,
    NT_SEEN_DELIVERED,
} NtSeen;

extern const char *const nt_seen_names[];

typedef struct {
    NtDayState state;
    NtSeen seen;
    const char *reason; /* static, or NULL */
} NtDay;

/* Fills `count` days. `starts_ms` holds their rising starts and the end of the last. Load the fleet
 * first, so that it vouches for nothing that this read could miss. */
gboolean nt_days_read(NtTables *tables, const NtFleet *fleet, const NtFleetDevice *device,
                      const gint64 *starts_ms, guint count, NtDay *days, GError **error);
