#include "tools/cli/password.h"

#include "lib/base/error.h"

#include <stdio.h>
#include <unistd.h>

static json_t *read_once(const char *prompt)
{
    if (isatty(STDIN_FILENO))
        return json_string(getpass(prompt));
    char line[2048];
    if (!fgets(line, sizeof line, stdin))
        return NULL;
    return json_stringn(line, strcspn(line, "\r\n"));
}

gboolean nt_password_read(json_t *body, const char *key, const char *prompt, gboolean is_new,
                          GError **error)
{
    if (json_object_set_new(body, key, read_once(prompt)) != 0)
        return nt_fail(error, NT_ERROR_INVALID,
                       "expected a password on standard input, as a line of UTF-8");
    if (!is_new || !isatty(STDIN_FILENO))
        return TRUE;
    g_autoptr(json_t) again = read_once("Again: ");
    return json_equal(again, json_object_get(body, key)) ||
           nt_fail(error, NT_ERROR_INVALID, "the two passwords differ");
}
