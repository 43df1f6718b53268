#include "lib/service/reload.h"

#include "lib/base/log.h"

static char *list_changes(const NtConfig *before, const NtConfig *after, const char *const *fixed,
                          gboolean fixed_ones)
{
    GString *list = g_string_new(NULL);
    g_auto(GStrv) keys = nt_config_changes(before, after);
    for (char **key = keys; *key; key++)
        if (nt_config_key_is_under(*key, fixed) == fixed_ones)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", *key);
    return g_string_free(list, FALSE);
}

char *nt_reload_report(const NtConfig *first, const NtConfig *previous, const NtConfig *fresh,
                       const char *const *fixed)
{
    g_autofree char *applied = list_changes(previous, fresh, fixed, FALSE);
    g_autofree char *waiting = list_changes(first, fresh, fixed, TRUE);
    if (*waiting)
        nt_log(NT_LOG_WARNING, "these changes need a restart: %s", waiting);
    nt_log(NT_LOG_INFO, "reloaded%s%s", *applied ? "; changed: " : "", applied);
    return g_strconcat(*waiting ? "; a restart is needed for " : "", waiting, NULL);
}

char *nt_reload_report_failure(const char *cause)
{
    nt_log(NT_LOG_ERROR, "not reloaded, and the old configuration stays in force: %s", cause);
    return g_strconcat("; the last reload failed: ", cause, NULL);
}
