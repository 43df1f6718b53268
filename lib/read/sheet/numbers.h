/* Spells a sheet's numbers as its styles say: as dates, as padded codes, or plainly. */
#pragma once

#include "lib/read/sheet/xml.h"

typedef struct {
    GByteArray *styles; /* one byte a cell style */
    gboolean counts_from_1904;
} NtSheetNumbers;

/* Appends to `styles`. */
gboolean nt_sheet_numbers_read_styles(NtSheetNumbers *numbers, FILE *part, GError **error);

/* Replaces a cell's stored value by its text, with NT_SHEET_NUMBER after a plain number. */
void nt_sheet_numbers_spell(const NtSheetNumbers *numbers, guint64 style, GString *value);
