/* Makes a normal record from the cells of a row or the members of a JSON object. */
#pragma once

#include "lib/read/captures.h"
#include "lib/read/text/columns.h"

typedef struct NtFields NtFields;

/* Borrows what `options` points to. See nt_number_plain() for `comma_may_be_decimal`. */
NtFields *nt_fields_new(const NtReadOptions *options, gboolean comma_may_be_decimal);
void nt_fields_free(NtFields *fields);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtFields, nt_fields_free)

/* `cells` are trimmed UTF-8, and empty where absent. The record lives until the next call.
 * On failure it returns NULL, with the cause alone in `error` and its column in `culprit`. */
NtRecord *nt_fields_read(NtFields *fields, const NtSlice cells[NT_COLUMNS], NtColumn *culprit,
                         GError **error);

/* The same after a success, where only the columns in `changed` (1 << column) may differ. */
NtRecord *nt_fields_read_changes(NtFields *fields, const NtSlice cells[NT_COLUMNS],
                                 guint32 changed);

/* Whether this is the row that `lookup` prints for a serial with no sighting. */
gboolean nt_fields_say_not_found(const NtSlice cells[NT_COLUMNS]);
