/* Standard error, one line an event. Under journald a line carries its priority, and elsewhere the
 * program's name. Any thread may call. */
#pragma once

#include <glib.h>

/* The numbers are syslog's. */
typedef enum {
    NT_LOG_ERROR = 3,
    NT_LOG_WARNING = 4,
    NT_LOG_INFO = 6,
} NtLogLevel;

/* Sends g_message() and g_warning() through nt_log_event(). Call it before any thread starts. */
void nt_log_init(void);

/* Always writes the line. */
void nt_log(NtLogLevel level, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For what may repeat without end. */
void nt_log_event(NtLogLevel level, const char *message);

/* From now on, events of `level` or graver that differ only in numbers and ids get ten lines, and
 * then one a minute with their count. */
void nt_log_limit_repeats(NtLogLevel level);
/* Writes the counts that are due. Call it every second or so. */
void nt_log_tick(void);
