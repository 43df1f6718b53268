#include "lib/base/program.h"

#include "lib/base/error.h"
#include "lib/base/log.h"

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

void nt_program_init(const char *name)
{
    /* GLib's option parser converts arguments from the locale's character set. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname(name);
    g_set_print_handler(print_out);
    g_set_printerr_handler(print_error);
    nt_log_init();
#ifdef SIGPIPE
    signal(SIGPIPE, SIG_IGN);
#endif
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
}

int nt_program_fail(const GError *error)
{
    nt_log(NT_LOG_ERROR, "%s", error->message);
    return NT_EXIT_ERROR;
}
