#include "lib/base/program.h"

#include "lib/base/error.h"

#include <locale.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>

static void print_out(const char *text)
{
    fputs(text, stdout);
}

static void print_error(const char *text)
{
    fputs(text, stderr);
}

static void log_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                     gpointer user_data G_GNUC_UNUSED)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    /* Messages quote what devices sent, which must not forge a line or drive a terminal. */
    g_autofree char *line = g_strdup(message);
    for (char *at = line; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    fprintf(stderr, "%s: %s%s\n", g_get_prgname(),
            level & G_LOG_LEVEL_MESSAGE ? "" : "warning: ", line);
}

void nt_program_init(const char *name)
{
    /* GLib's option parser converts arguments from the locale's character set. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname(name);
    g_set_print_handler(print_out);
    g_set_printerr_handler(print_error);
    g_log_set_default_handler(log_line, NULL);
#ifdef SIGPIPE
    signal(SIGPIPE, SIG_IGN);
#endif
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
}

int nt_program_fail(const GError *error)
{
    g_message("%s", error->message);
    return NT_EXIT_ERROR;
}
