/* Writes rows as an XLSX workbook in constant memory. Text is a string cell, never a formula. */
#pragma once

#include "lib/base/json.h"

#include <stdio.h>

enum {
    NT_SHEET_ROWS_MAX = 1048576 /* Excel's limit, with the header */
};

typedef struct NtWorkbook NtWorkbook;

/* Rows go to the sheet "Results", then "Results 2" and so on, each with `sheet_rows` at most.
 * `facts` is an array of [name, text or number] for a last sheet, "Summary". `columns` is
 * NULL-terminated, and it and `facts` must outlive the result. */
NtWorkbook *nt_workbook_new(const char *const *columns, const json_t *facts, guint32 sheet_rows,
                            GError **error);
void nt_workbook_free(NtWorkbook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtWorkbook, nt_workbook_free)

/* Adds whole rows in NT_FORMAT_PACKED. */
gboolean nt_workbook_add(NtWorkbook *book, NtSlice rows, GError **error);

/* Returns the finished file, at its start, for fclose(). The caller closes the result. */
FILE *nt_workbook_finish(NtWorkbook *book, GError **error);
