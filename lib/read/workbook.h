/* XLSX workbooks, each of whose sheets is read as a table of text would be, or named as skipped. */
#pragma once

#include "lib/read/reading.h"
#include "lib/read/sheet/zip.h"

/* Whether the archive is a spreadsheet, even of a kind that is then refused with advice. */
gboolean nt_workbook_ahead(NtZip *zip);

gboolean nt_read_capture_workbook(NtReading *reading, NtZip *zip, GError **error);

typedef struct {
    /* Gets each sheet that is neither empty nor hidden. NT_ERROR_NOT_FOUND, with a message that
     * starts with the input's name, skips the sheet; any other failure stops the reading. */
    gboolean (*read)(NtInput *rows, gpointer user_data, GError **error);
    /* Optional. Gets, in place of `options->skipped`, a skipped sheet that seems to hold serials.
     */
    void (*missed)(const char *message, gpointer user_data);
    gpointer user_data;
} NtSheetHandlers;

/* It fails, with the reasons, if no sheet is read. */
gboolean nt_workbook_read(NtZip *zip, const char *name, const NtReadOptions *options,
                          const NtSheetHandlers *handlers, GError **error);
