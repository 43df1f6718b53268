/* The reads that answer a question about serials, which can stop and go on again anywhere. */
#pragma once

#include "lib/table/notes.h"

typedef struct NtPlan NtPlan;

NtPlan *nt_plan_new(NtTables *tables);
void nt_plan_free(NtPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtPlan, nt_plan_free)

/* Each adds a step, whose sightings are handed on with `match`. `serials` holds NtSerial. */
void nt_plan_get(NtPlan *plan, NtFamily family, NtMatch match, const GArray *serials);
/* Scans the rows that start with anything from `low` to `high`, which are equally long, and that
 * fit `pattern` if it is not NULL. */
void nt_plan_scan(NtPlan *plan, NtFamily family, NtMatch match, NtSlice low, NtSlice high,
                  const NtRowPattern *pattern);

/* Takes a sighting that lives until it returns. FALSE stops the run before this sighting. */
typedef gboolean (*NtMatchFunc)(const NtSighting *sighting, NtMatch match, gpointer user_data);

/* Starts at `position`, or at the start for NULL. If it was stopped, it sets `*next` to the
 * position of that sighting, for g_free(); `next` may be NULL. */
gboolean nt_plan_run(NtPlan *plan, const char *position, NtMatchFunc found, gpointer user_data,
                     char **next, GError **error);
