/* The project's one error domain. A code says what the caller can do next. */
#pragma once

#include <glib.h>

#define NT_ERROR (nt_error_quark())

typedef enum {
    NT_ERROR_INVALID,     /* the input is wrong; trying again cannot help */
    NT_ERROR_TOO_LARGE,   /* the input is past a stated limit */
    NT_ERROR_UNAVAILABLE, /* a disk, store or peer failed; trying again may help */
    NT_ERROR_CORRUPT,     /* something that we stored does not read back */
    NT_ERROR_DENIED,
    NT_ERROR_NOT_FOUND,
    NT_ERROR_CONFLICT,
    NT_ERROR_THROTTLED,
} NtErrorCode;

/* The exit statuses of every program. */
enum {
    NT_EXIT_DONE = 0,
    NT_EXIT_NOTHING_FOUND = 1,
    NT_EXIT_ERROR = 2,
};

GQuark nt_error_quark(void);

/* Sets *error and yields FALSE, for `return nt_fail(...)`. */
#define nt_fail(error, code, ...) (g_set_error(error, NT_ERROR, code, __VA_ARGS__), FALSE)

/* Joins the result of a read with the error, if any, that its callback kept. It takes `kept`. */
gboolean nt_pass_on(gboolean read_succeeded, GError *kept, GError **error);
