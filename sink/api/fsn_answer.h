/* Answers with sightings as an FSN file, with their machines' own bytes and images. */
#pragma once

#include "lib/query/filter.h"
#include "lib/table/hours.h"
#include "sink/http/call.h"

typedef struct NtFsnAnswer NtFsnAnswer;

/* NULL unless the call asks for format=fsn. Each sighting then counts as one of the call's rows,
 * written or not, and the summary counts and names what FSN cannot hold. */
NtFsnAnswer *nt_fsn_answer_start(NtCall *call);
void nt_fsn_answer_free(NtFsnAnswer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtFsnAnswer, nt_fsn_answer_free)

gboolean nt_fsn_answer_put(NtFsnAnswer *answer, const NtEntry *entry, GError **error);
/* Finds each NtHit that passed `filter` in the journal, and writes them by device, newest first. */
gboolean nt_fsn_answer_put_hits(NtFsnAnswer *answer, GArray *hits, const NtFilter *filter,
                                GError **error);
gboolean nt_fsn_answer_finish(NtFsnAnswer *answer, GError **error);
