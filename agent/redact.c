#include "agent/redact.h"

#include "lib/base/log.h"
#include "lib/read/names/file_name.h"

#include <string.h>

enum {
    CARD_DIGITS_MIN = 12,
    DIGITS_KEPT = 4,
    GROUP_DIGITS = 4,
};

static gsize count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static gboolean is_time(const char *digits, gsize len)
{
    return (len == 14 || len == 17) &&
           g_regex_match_simple("^20\\d\\d(0[1-9]|1[0-2])[0-3]\\d[0-2]\\d[0-5]\\d[0-5]\\d", digits,
                                0, 0);
}

/* Returns the end of the run of digits that starts at `run`. */
static char *mask_run(char *run)
{
    gsize group = count_digits(run), digits = group;
    char *end = run + group;
    if (is_time(run, group))
        return end;
    while (group == GROUP_DIGITS && *end && strchr(" -_", *end) && g_ascii_isdigit(end[1])) {
        group = count_digits(end + 1);
        digits += group;
        end += 1 + group;
    }
    if (digits < CARD_DIGITS_MIN)
        return end;
    for (; digits > DIGITS_KEPT; run++) {
        if (g_ascii_isdigit(*run)) {
            *run = '*';
            digits--;
        }
    }
    return end;
}

char *nt_redact(const char *text)
{
    char *copy = g_utf8_make_valid(text, -1);
    for (char *at = copy; *at;) {
        if (g_ascii_iscntrl(*at))
            *at = ' ';
        at = g_ascii_isdigit(*at) ? mask_run(at) : at + 1;
    }
    return copy;
}

char *nt_path_shown(const NtRules *rules, const char *path)
{
    return nt_name_redact(path, rules->names);
}

void nt_agent_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *redacted = nt_redact(message);
    nt_log_event(NT_LOG_WARNING, redacted);
}
