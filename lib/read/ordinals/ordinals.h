/* Gives each record the exact count of identical records before it, in bounded memory.
 * Records pass straight through while they fit it, and after that while each device's are roughly
 * in order of time. The rest wait in an unlinked temporary file, and follow in order from
 * nt_ordinals_finish(). */
#pragma once

#include "lib/note/record.h"

enum {
    NT_ORDINALS_IN_MEMORY = 3 << 16, /* two tallies of 2 MiB */
};

typedef struct NtOrdinals NtOrdinals;

NtOrdinals *nt_ordinals_new(gsize distinct_in_memory, NtRecordFunc deliver, gpointer user_data);
void nt_ordinals_free(NtOrdinals *ordinals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtOrdinals, nt_ordinals_free)

/* These fail with the error of `deliver`, or with NT_ERROR_UNAVAILABLE for the temporary file. */
gboolean nt_ordinals_add(NtOrdinals *ordinals, NtRecord *record, GError **error);
gboolean nt_ordinals_finish(NtOrdinals *ordinals, GError **error);
