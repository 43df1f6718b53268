/* Reads sums of money as spreadsheets show them. */
#pragma once

#include "lib/base/bytes.h"

/* Writes `text` to `plain` with no currency sign or grouping, and with a point for its decimal
 * mark. Where `comma_may_be_decimal`, 1,000 and 1.000 are ambiguous and it fails; elsewhere they
 * are a thousand and one. What is no number at all is left for nt_text_normalise() to refuse. */
gboolean nt_number_plain(NtSlice text, gboolean comma_may_be_decimal, GString *plain,
                         GError **error);

/* Spells out a number such as 1.00E+02 in `plain`, and returns that. */
NtSlice nt_number_without_exponent(NtSlice text, GString *plain);

/* Whether it is a year formatted as a number: 2,015 or 2015.0. `plain` then starts with the year.
 */
gboolean nt_number_is_year(NtSlice text, GString *plain);
