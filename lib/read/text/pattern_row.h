/* The rows of one transaction differ in a few cells: the serial, perhaps the value and edition.
 * Finding those by comparing a line with an earlier row is several times faster than splitting. */
#pragma once

#include "lib/read/text/columns.h"

typedef struct NtPatternRow NtPatternRow;

NtPatternRow *nt_pattern_row_new(void);
void nt_pattern_row_free(NtPatternRow *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtPatternRow, nt_pattern_row_free)

/* Offers a row that was split from `text` as the pattern. It copies what it needs. */
void nt_pattern_row_set(NtPatternRow *pattern, NtSlice text, const NtRow *row,
                        const NtHeader *header);

/* The line's cells by column, trimmed and unguarded, or NULL if it is not much like the pattern.
 * `changed` gets 1 << column for each that may differ from the last line that was given. */
const NtSlice *nt_pattern_row_match(NtPatternRow *pattern, const NtLine *line, guint32 *changed);
void nt_pattern_row_forget(NtPatternRow *pattern);
