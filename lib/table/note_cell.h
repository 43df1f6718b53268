/* A sighting's cell in the notes and partial tables. docs/architecture.md draws it.
 *
 * The qualifier is the whole cell: first the identity, exactly and not as a hash, then the rest.
 * So a redelivery rewrites the same cell, and copies of one sighting lie side by side. */
#pragma once

#include "lib/note/record.h"
#include "lib/table/names.h"

typedef struct {
    guint32 device, note_type, branch; /* no branch: 0 */
} NtCodes;

/* Appends the text of the record's NT_NAME_NOTE_TYPE. */
void nt_note_type_put(GString *out, const NtRecord *record);

void nt_note_cell_put(GString *qualifier, const NtRecord *record, const NtCodes *codes);

/* Fills all of `record` but the serial. Its texts point into `qualifier` and `names`. The time
 * received is there only if the device gave no time. `identity` is a prefix of the qualifier. */
gboolean nt_note_cell_take(NtSlice qualifier, NtNames *names, NtRecord *record, NtSlice *identity,
                           GError **error);
