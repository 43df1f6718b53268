/* Reads sums of money as spreadsheets show them. */
#pragma once

#include "lib/base/bytes.h"

/* Writes `text` to `plain` with no currency sign or grouping, and with a point for its decimal
 * mark. Where `comma_may_be_decimal`, 1,000 and 1.000 are ambiguous and it fails; elsewhere they
 * are a thousand and one. What is no number at all is left for nt_text_normalise() to refuse. */
gboolean nt_number_plain(NtSlice text, gboolean comma_may_be_decimal, GString *plain,
                         GError **error);
