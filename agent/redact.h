/* File names may hold card numbers, so whatever names a file passes through here. */
#pragma once

#include <glib.h>

/* A copy, for g_free(), that is one line of UTF-8, and in which each run of 12 or more digits
 * keeps only its last four. Groups of four count as one run. A time such as 20210224131300,
 * with or without milliseconds, is left alone. */
char *nt_redact(const char *text);

/* Writes a redacted line to standard error. */
void nt_agent_log(const char *format, ...) G_GNUC_PRINTF(1, 2);
