/* Many ranges and patterns at once. Those that the keys cannot narrow down share one scan. */
#pragma once

#include "lib/query/search.h"

/* Asked every so often during long work. FALSE, with the error set, ends it. */
typedef gboolean (*NtPulseFunc)(gpointer user_data, GError **error);

typedef struct NtSetLookup NtSetLookup;

/* `selectors` is an array of NtSelector, and must outlive the result. `with_possible` is as in
 * NtSearch. */
NtSetLookup *nt_set_lookup_run(NtTables *tables, const GArray *selectors, gboolean with_possible,
                               NtPulseFunc pulse, gpointer pulse_data, GError **error);
void nt_set_lookup_free(NtSetLookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSetLookup, nt_set_lookup_free)

/* Gives the sightings of the set at `index`, once. They come by serial and then newest first, or,
 * if they are too many to hold, in the order of the store. */
gboolean nt_set_lookup_get(NtSetLookup *lookup, guint index, NtSightingFunc found,
                           gpointer user_data, GError **error);
