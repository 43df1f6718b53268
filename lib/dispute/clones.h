/* Finds sightings that cannot be of one note: docs/clones.md gives the rules. */
#pragma once

#include "lib/query/filter.h"
#include "lib/table/tables.h"

typedef struct {
    const NtFilter *filter;    /* one of a finding's two sightings must pass it */
    guint64 speed_kmh;         /* between branches that both have coordinates */
    guint64 minutes;           /* the least time between any others */
    gboolean with_doubtful;    /* also where real notes share serials */
    guint64 doubtful_left_out; /* counted by the search */
} NtCloneSearch;

typedef struct {
    const NtRecord *first, *second; /* resolved */
    gboolean is_in_one_payout;
    gint64 seconds_needed; /* to travel */
    double kilometres;     /* negative if not known */
    const char *doubt;     /* why they may be two real notes, or NULL */
} NtClone;

/* Takes a finding that lives until it returns. FALSE stops the search before it. */
typedef gboolean (*NtCloneFunc)(const NtClone *clone, gpointer user_data);

/* Scans the notes table from `position`, or from its start for NULL. If it was stopped, it sets
 * `*next` to the position of that finding, for g_free(). */
gboolean nt_clones_find(NtTables *tables, NtCloneSearch *search, const char *position,
                        NtCloneFunc found, gpointer user_data, char **next, GError **error);
