/* What the readers of ATMs' own formats share: a note as cells, which may lack serial and time. */
#pragma once

#include "lib/read/fields.h"
#include "lib/read/reading.h"

/* Takes the note, or reports its fault under `place`. `image` may be empty. With no time in `cells`
 * the note is undated, so the caller has made sure that something else tells its events apart.
 * FALSE stops the reading. */
gboolean nt_atm_note_take(NtReading *reading, NtFields *fields, const NtSlice cells[NT_COLUMNS],
                          NtSlice image, const char *place, GError **error);
