/* Many serials read in one sorted pass over the store, then given back in the list's own order. */
#pragma once

#include "lib/table/notes.h"

typedef struct NtLookup NtLookup;

/* `serials` is an array of NtSerial. It may hold repeats, and empty ones that are skipped. */
NtLookup *nt_lookup_run(NtTables *tables, const GArray *serials, GError **error);
/* The same in the notes or the partial table. */
NtLookup *nt_lookup_run_in(NtTables *tables, NtFamily family, const GArray *serials,
                           GError **error);
void nt_lookup_free(NtLookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtLookup, nt_lookup_free)

/* Gives the exact sightings of the serial at `index`, newest first. */
gboolean nt_lookup_get(NtLookup *lookup, guint index, NtSightingFunc found, gpointer user_data,
                       GError **error);
