/* Reads a list of serials to look up: one a line, or a table with a serial column. */
#pragma once

#include "lib/base/bytes.h"

#include <stdio.h>

/* Gets each listed serial as it was written, valid or not, in list order. `text` is UTF-8 with no
 * control character, at most 255 bytes, and lives until the function returns. */
typedef gboolean (*NtListedFunc)(NtSlice text, guint64 line, gpointer user_data, GError **error);

/* Streams `file`, which may be a pipe. Titles, the header and empty rows are not entries. */
gboolean nt_read_serial_list(FILE *file, const char *name, NtListedFunc listed, gpointer user_data,
                             GError **error);
