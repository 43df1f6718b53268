/* What every program does first, and how it reports. */
#pragma once

#include <glib.h>

/* Sets up libsodium and the program's name, ignores SIGPIPE, and makes g_print(), g_printerr(),
 * g_message() and g_warning() write plain UTF-8 lines whatever the locale. */
void nt_program_init(const char *name);

/* Logs the error and returns NT_EXIT_ERROR. */
int nt_program_fail(const GError *error);

/* Wall-clock milliseconds since 1970. Never use it for a timer. */
static inline gint64 nt_now_ms(void)
{
    return g_get_real_time() / 1000;
}

/* Milliseconds on a clock that never steps. */
static inline gint64 nt_monotonic_ms(void)
{
    return g_get_monotonic_time() / 1000;
}
