#include "agent/commands/commands.h"

#include "agent/redact.h"
#include "lib/base/error.h"
#include "lib/base/log.h"

NtAgentSettings *nt_command_begin(const NtCommandLine *line, const char *config_path, char **argv,
                                  GError **error)
{
    g_autofree char *own_path = NULL;
    const GOptionEntry common[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &own_path, "The agent's configuration", "FILE"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(line->usage);
    g_option_context_set_summary(context, line->summary);
    g_option_context_add_main_entries(context, common, NULL);
    if (line->options)
        g_option_context_add_main_entries(context, line->options, NULL);
    g_auto(GStrv) rest = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &rest, error))
        return NULL;
    if (rest[1]) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "%s takes no \"%s\"; see --help", argv[0],
                    rest[1]);
        return NULL;
    }
    return nt_command_load(own_path ? own_path : config_path, error);
}

NtAgentSettings *nt_command_load(const char *config_path, GError **error)
{
    if (config_path)
        return nt_agent_settings_load(config_path, error);
    g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "name the configuration with -c FILE");
    return NULL;
}

NtSpool *nt_command_open_spool(const NtAgentSettings *settings, GError **error)
{
    return nt_spool_open(settings->spool, settings->spool_bytes_max, error);
}

int nt_command_fail(const GError *error)
{
    g_autofree char *redacted = nt_redact(error->message);
    nt_log(NT_LOG_ERROR, "%s", redacted);
    return NT_EXIT_ERROR;
}

char *nt_command_loss_advice(const char *damaged_spool)
{
    return g_strdup_printf("blocks may have been lost with %s: submit the files of that time "
                           "again, then move it away",
                           damaged_spool);
}
