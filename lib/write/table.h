/* Lays JSON Lines out as a table for a terminal. */
#pragma once

#include "lib/base/bytes.h"

/* Appends a header and the aligned rows. It leaves out the columns that are empty in every row. */
gboolean nt_table_put(GString *out, NtSlice json_lines, GError **error);
