/* Tells serials from titles where no header does. The text is UTF-8. */
#pragma once

#include "lib/base/bytes.h"

/* Loose on purpose: a mistyped serial must show up as invalid, not vanish. */
gboolean nt_cell_resembles_serial(NtSlice text);

/* A title has words, and none of them resembles a serial. */
gboolean nt_line_is_title(NtSlice text);

/* It resembles a serial or has one among its words, and is no title with a date. */
gboolean nt_text_holds_serial(NtSlice text);

/* Whether it is a word such as "Total", which starts a table's footer. */
gboolean nt_cell_says_total(NtSlice text);
