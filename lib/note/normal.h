/* The normal form of a record's fields. Identity depends on it, so it is frozen. */
#pragma once

#include "lib/note/record.h"

/* Sets `out` to the normal form of `raw`, which is UTF-8: trimmed, composed (NFC), with control
 * characters as spaces, and shaped as NtText says. An account is masked here. `out` points into
 * `raw` or into `scratch`, which this overwrites. The message gives the cause alone, and never
 * quotes an account. */
gboolean nt_text_normalise(NtText field, NtSlice raw, GString *scratch, NtSlice *out,
                           GError **error);

gboolean nt_text_is_normal(NtText field, NtSlice text);

/* Checks everything but the texts' form: ranges, sizes, the alphabet, a device, and a serial on
 * every record but a status event. */
gboolean nt_record_check(const NtRecord *record, GError **error);
