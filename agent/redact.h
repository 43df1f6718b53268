/* Keeps private data out of messages. A path is masked where it enters one, and the whole message
 * once more, because it may quote a record. */
#pragma once

#include "agent/folders.h"

/* A copy, for g_free(), that is one line of UTF-8, and in which each run of 12 or more digits
 * keeps only its last four. Groups of four count as one run. A time such as 20210224131300,
 * with or without milliseconds, is left alone. */
char *nt_redact(const char *text);

/* The path as it may be shown, without card numbers and customers' names, for g_free(). */
char *nt_path_shown(const NtRules *rules, const char *path);

/* Writes a redacted line to standard error. */
void nt_agent_log(const char *format, ...) G_GNUC_PRINTF(1, 2);
