/* Every device in the inventory, and the periods for which its data may be missing.
 *
 * The inventory is the enrolled devices and all that were ever seen. An agent that has no device
 * yet stands in it under its own name. An alias counts as its device.
 * Times are milliseconds by the sink's clock. */
#pragma once

#include "lib/query/atlas.h"
#include "lib/table/tables.h"

typedef enum {
    NT_GAP_UNKNOWN,
    NT_GAP_BLOCKS_LOST,
    NT_GAP_SPOOL_REPLACED,
    NT_GAP_FILE_REFUSED,
    NT_GAP_NOT_YET,
    NT_GAP_BEFORE_FIRST,
} NtGapReason;

extern const char *const nt_gap_reason_names[];

typedef struct {
    NtGapReason reason;
    gint64 from_ms, to_ms; /* 0: open at that end */
} NtGap;

typedef struct {
    gint64 from_ms, to_ms;
} NtPeriod;

typedef struct {
    char *name;
    json_t *entry;       /* the device's registry entry, or NULL */
    const char *agent;   /* the one that reported for it last, or is enrolled for it, or NULL */
    json_t *agent_state; /* see lib/table/agent_state.h; NULL before its first heartbeat */
    gint64 since_ms, through_ms; /* what its agents vouch for; 0 if they never did */
    gint64 complete_through_ms;  /* `through_ms`, held back to before any lost block */
    guint64 blocks_lost;
    GArray *gaps;           /* NtGap, the most serious first */
    gint64 first_report_ms; /* the first heartbeat of any of its agents, or 0 */
    /* NtPeriod, rising and apart: what its agents vouch for after their first heartbeats. */
    GArray *watched;
    GArray *vouched; /* the same, with the older captures that they delivered late */
} NtFleetDevice;

/* It never changes, so threads may share it. */
typedef struct {
    GPtrArray *devices; /* NtFleetDevice, by name */
    json_t *entries;    /* with the atlas, owns the JSON above */
    NtAtlas *atlas;
} NtFleet;

NtFleet *nt_fleet_load(NtTables *tables, GError **error);
void nt_fleet_free(NtFleet *fleet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtFleet, nt_fleet_free)

/* Whether `name` is the device's own or was ever its alias. */
gboolean nt_fleet_device_is_named(const NtFleetDevice *device, const char *name);
