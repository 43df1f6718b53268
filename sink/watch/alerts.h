/* Alerts in the registry. Any thread may call.
 *
 * A key is the reversed time of what happened and a hash of what the alert is about, so whoever
 * finds the same thing again finds the same row. In that row, the alert, its acknowledgement and
 * the mark that the webhook has it are three cells, and writing one never undoes another. Until
 * that mark, the key also has a row among the unsent. */
#pragma once

#include "sink/watch/snapshot.h"

enum {
    NT_ALERT_KEY_BYTES = 16
};

typedef struct {
    guint8 bytes[NT_ALERT_KEY_BYTES];
} NtAlertKey;

/* Alerts that are about to be raised are a JSON object, from the key's hexadecimal to the alert. */
void nt_alerts_add_hit(json_t *raising, const NtWatchSnapshot *snapshot, const NtRecord *record,
                       const NtWatchHit *hit, gboolean from_history);
void nt_alerts_add_shared_device(json_t *raising, const char *device, const char *agents,
                                 gint64 time_ms);
/* Adds to `batch` the cells of those that the store lacks. */
gboolean nt_alerts_stage(NtStore *store, json_t *raising, NtBatch *batch, GError **error);

typedef struct {
    NtAlertKey key;
    json_t *facts;           /* NULL where a write was cut short, and will be made again */
    json_t *acknowledgement; /* {user, time, comment}, or NULL */
    gboolean sent;
} NtAlert;

/* Takes an alert that lives until it returns. FALSE ends the read early. */
typedef gboolean (*NtAlertFunc)(const NtAlert *alert, gpointer user_data);

/* Reads, from the key `start` on, the alerts whose time lies in the period. Those of sightings
 * with no valid date come first, and then the newest. */
gboolean nt_alerts_scan(NtStore *store, const NtAlertKey *start, gint64 from_ms, gint64 to_ms,
                        NtAlertFunc found, gpointer user_data, GError **error);
/* `keys` holds NtAlertKey in rising order. */
gboolean nt_alerts_get(NtStore *store, const GArray *keys, NtAlertFunc found, gpointer user_data,
                       GError **error);

/* The first acknowledgement stays, and `*first` says whether this was it. */
gboolean nt_alert_acknowledge(NtStore *store, const NtAlertKey *key, const json_t *acknowledgement,
                              gboolean *first, GError **error);

/* Appends up to `most` keys that the webhook has not taken, which come after `after`. */
gboolean nt_alerts_unsent(NtStore *store, const NtAlertKey *after, guint most, GArray *keys,
                          GError **error);
gboolean nt_alerts_mark_sent(NtStore *store, const GArray *keys, GError **error);
