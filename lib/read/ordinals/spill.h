/* Counts identical records in any order and number, in an unlinked temporary file. */
#pragma once

#include "lib/note/record.h"
#include "lib/read/ordinals/tally.h"

typedef struct NtSpill NtSpill;

/* All fail with NT_ERROR_UNAVAILABLE for the temporary file. */
NtSpill *nt_spill_new(gsize distinct_in_memory, GError **error);
void nt_spill_free(NtSpill *spill);

/* Takes over the counts of records that have their ordinals, and empties `tally`. Not after a
 * record has been held. */
gboolean nt_spill_take_counts(NtSpill *spill, NtTally *tally, GError **error);
gboolean nt_spill_hold(NtSpill *spill, const NtRecord *record, const NtTallyEntry *entry,
                       GError **error);
/* Delivers the held records in order, with their ordinals. */
gboolean nt_spill_finish(NtSpill *spill, NtRecordFunc deliver, gpointer user_data, GError **error);
