/* Proves that a whole file is text in its stated encoding before any of it is read. */
#pragma once

#include <glib.h>
#include <stdio.h>

#define NT_ENCODING_ADVICE                                                                         \
    "save the file as UTF-8 (in Excel, \"CSV UTF-8\"), or name its encoding, such as GB18030 or "  \
    "UTF-16, with --encoding or the setting \"encoding\""

gboolean nt_encoding_check(const char *encoding, GError **error);

/* Each reads `file` to its end, and gives the cause alone. A last character that is cut short
 * spoils only its line, as the file may still be growing. */
gboolean nt_encoding_expect_utf8(FILE *file, GError **error);
/* The text as UTF-8, at the start of a temporary file that the caller closes. The caller closes the
 * result. */
FILE *nt_encoding_convert(FILE *file, const char *encoding, GError **error);
