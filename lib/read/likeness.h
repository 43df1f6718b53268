/* Tells serials from titles where no header does. The text is UTF-8. */
#pragma once

#include "lib/base/bytes.h"

/* Loose on purpose: a mistyped serial must show up as invalid, not vanish. */
gboolean nt_cell_resembles_serial(NtSlice text);

/* A title has words, and none of them resembles a serial. */
gboolean nt_line_is_title(NtSlice text);
