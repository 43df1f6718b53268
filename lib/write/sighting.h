/* A sighting as a row of output. */
#pragma once

#include "lib/note/record.h"
#include "lib/write/rows.h"

extern const char *const nt_sighting_columns[];

/* `remark` may be NULL. */
void nt_rows_sighting(NtRows *rows, const NtRecord *record, NtMatch match, const char *remark);
/* The same, with a match in words of the caller's. */
void nt_rows_sighting_as(NtRows *rows, const NtRecord *record, const char *match,
                         const char *remark);
/* The row of a listed serial that has no sighting. */
void nt_rows_no_sighting(NtRows *rows, NtSlice listed, NtMatch match, const char *remark);
