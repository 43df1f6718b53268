/* Which rows hold the serials of a set, under each key scheme. */
#pragma once

#include "lib/note/selector.h"
#include "lib/query/plan.h"

typedef struct {
    NtSelector selector;
    /* Also the partly read captures that only may be in the set. Those that surely are, always. */
    gboolean with_possible;
} NtSearch;

/* The plan reads some rows beyond the set, so put each sighting to nt_search_accepts().
 * It covers what is stored by now, and may miss what comes later. */
NtPlan *nt_search_plan(NtTables *tables, const NtSearch *search);
gboolean nt_search_accepts(const NtSearch *search, const NtSerial *capture);

/* Both of the above, in no useful order. FALSE from `found` ends it early. */
gboolean nt_search_run(NtTables *tables, const NtSearch *search, NtMatchFunc found,
                       gpointer user_data, GError **error);
