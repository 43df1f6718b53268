/* Writes a sheet as lines, one a row, so that the readers of text tables read it too. */
#pragma once

#include "lib/read/sheet/numbers.h"
#include "lib/read/sheet/strings.h"

/* What the sheets of one workbook share. */
typedef struct {
    NtSharedStrings *strings;
    NtSheetNumbers numbers;
    gint64 room; /* how many more bytes of lines may be written */
} NtSheetContext;

/* Returns the lines (see NT_SHEET_NUMBER) at the start of a temporary file that the caller closes.
 * A line's number is its row's. It fills in `sheet`, but for the name. The caller closes the
 * result. */
FILE *nt_sheet_to_lines(NtSheetContext *context, FILE *part, NtSheet *sheet, GError **error);
