#include "lib/table/expired.h"

#include "lib/table/journal_key.h"

enum {
    DAY_HOURS = 24,
    DAY_BYTES = 4,
    HOURS_BYTES = 3, /* a bit for each hour of the day */
    UNTIL_BYTES = 8,
};

void nt_expired_mark_until(NtBatch *batch, gint64 stored_until_ms)
{
    guint8 latest_first[UNTIL_BYTES];
    nt_store_be(latest_first, (guint64)(G_MAXINT64 - stored_until_ms), UNTIL_BYTES);
    NtRegistryRow row = nt_registry_row(NT_KIND_EXPIRED, NULL);
    nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(latest_first, UNTIL_BYTES),
                 nt_slice(NULL, 0));
}

static gboolean take_until(const NtCell *cell, gpointer until_ms)
{
    NtCursor in = nt_cursor(cell->qualifier);
    *(gint64 *)until_ms = G_MAXINT64 - (gint64)(nt_take_be(&in, UNTIL_BYTES) & G_MAXINT64);
    return FALSE;
}

gboolean nt_expired_until(NtStore *store, gint64 *stored_until_ms, GError **error)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_EXPIRED, NULL);
    *stored_until_ms = 0;
    return nt_store_get_from(store, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0), take_until,
                             stored_until_ms, error);
}

static NtRegistryRow row_of(NtSlice id)
{
    g_autofree char *name = nt_slice_dup(id);
    return nt_registry_row(NT_KIND_EXPIRED, name);
}

/* Neighbours of one day share a cell. */
void nt_expired_mark_hours(NtBatch *batch, NtSlice id, GArray *hours)
{
    NtRegistryRow row = row_of(id);
    for (guint i = 0; i < hours->len;) {
        gint32 day = g_array_index(hours, gint32, i) / DAY_HOURS;
        guint32 bits = 0;
        for (; i < hours->len && g_array_index(hours, gint32, i) / DAY_HOURS == day; i++)
            bits |= 1U << g_array_index(hours, gint32, i) % DAY_HOURS;
        guint8 qualifier[DAY_BYTES + HOURS_BYTES];
        nt_store_be(qualifier, (guint64)day, DAY_BYTES);
        nt_store_be(qualifier + DAY_BYTES, bits, HOURS_BYTES);
        nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(qualifier, sizeof qualifier),
                     nt_slice(NULL, 0));
    }
}

typedef struct {
    gint64 first_hour, last_hour;
    NtExpiredFunc found;
    gpointer user_data;
} Reading;

static gboolean take_day(const NtCell *cell, gpointer user_data)
{
    const Reading *reading = user_data;
    NtCursor in = nt_cursor(cell->qualifier);
    gint64 hour = (gint64)nt_take_be(&in, DAY_BYTES) * DAY_HOURS;
    gboolean is_wanted = hour <= reading->last_hour;
    for (guint64 bits = nt_take_be(&in, HOURS_BYTES); bits; bits >>= 1, hour++)
        if (bits & 1 && hour >= reading->first_hour && hour <= reading->last_hour)
            reading->found(hour * NT_HOUR_MS, reading->user_data);
    return is_wanted;
}

gboolean nt_expired_hours(NtStore *store, const GArray *ids, gint64 from_ms, gint64 to_ms,
                          NtExpiredFunc found, gpointer user_data, GError **error)
{
    Reading reading = {MAX(from_ms, 0) / NT_HOUR_MS, to_ms / NT_HOUR_MS, found, user_data};
    guint8 day[DAY_BYTES];
    nt_store_be(day, (guint64)reading.first_hour / DAY_HOURS, DAY_BYTES);
    for (guint i = 0; i < ids->len; i++) {
        NtRegistryRow row = row_of(g_array_index(ids, NtSlice, i));
        if (!nt_store_get_from(store, NT_FAMILY_REGISTRY, row.bytes, nt_slice(day, DAY_BYTES),
                               take_day, &reading, error))
            return FALSE;
    }
    return TRUE;
}

static void set_true(gint64 hour_ms G_GNUC_UNUSED, gpointer any)
{
    *(gboolean *)any = TRUE;
}

gboolean nt_expired_any(NtStore *store, const GArray *ids, gint64 from_ms, gint64 to_ms,
                        gboolean *any, GError **error)
{
    return nt_expired_hours(store, ids, from_ms, to_ms, set_true, any, error);
}
