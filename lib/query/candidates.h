/* The captures that may be listed serials: with unread characters, or Cyrillic in another case. */
#pragma once

#include "lib/query/lookup.h"

typedef struct NtCandidates NtCandidates;

/* `serials` is as for nt_lookup_run(), and must outlive the result. */
NtCandidates *nt_candidates_new(NtTables *tables, const GArray *serials);
void nt_candidates_free(NtCandidates *candidates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtCandidates, nt_candidates_free)

/* Gives those of the serial at `index`. It reads ahead, so ask by rising index. */
gboolean nt_candidates_get(NtCandidates *candidates, guint index, NtSightingFunc found,
                           gpointer user_data, GError **error);
