/* What retention has deleted, so that no answer takes its absence for a fact.
 *
 * The marks are written before the data goes, so read them after the data. They only ever grow. */
#pragma once

#include "lib/table/registry.h"

/* Says that data which the sink stored until then may be gone. */
void nt_expired_mark_until(NtBatch *batch, gint64 stored_until_ms);
/* Sets the latest such time, or 0. */
gboolean nt_expired_until(NtStore *store, gint64 *stored_until_ms, GError **error);

/* Says that records which `id` reported for those hours (gint32) may be gone. */
void nt_expired_mark_hours(NtBatch *batch, NtSlice id, GArray *hours);

/* Takes the start of an hour. It may come twice. */
typedef void (*NtExpiredFunc)(gint64 hour_ms, gpointer user_data);
/* Gives the marked hours of `ids` (NtSlice) that touch the period, whose ends are included. */
gboolean nt_expired_hours(NtStore *store, const GArray *ids, gint64 from_ms, gint64 to_ms,
                          NtExpiredFunc found, gpointer user_data, GError **error);
/* Sets `*any` if there is such an hour, and otherwise leaves it alone. */
gboolean nt_expired_any(NtStore *store, const GArray *ids, gint64 from_ms, gint64 to_ms,
                        gboolean *any, GError **error);
