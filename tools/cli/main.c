#include "lib/base/error.h"
#include "lib/base/program.h"
#include "tools/cli/commands/commands.h"

#include <signal.h>

static const NtCommand *const commands[] = {
    &nt_command_init,
    &nt_command_trace,
    &nt_command_search,
    &nt_command_statistics,
    &nt_command_lookup,
    &nt_command_withdrawals,
    &nt_command_dispute,
    &nt_command_cases,
    &nt_command_cases_show,
    &nt_command_cases_comment,
    &nt_command_cases_check,
    &nt_command_cases_close,
    &nt_command_cases_notice,
    &nt_command_clones,
    &nt_command_jobs,
    &nt_command_jobs_show,
    &nt_command_jobs_wait,
    &nt_command_jobs_cancel,
    &nt_command_jobs_fetch,
    &nt_command_manifest_verify,
    &nt_command_import,
    &nt_command_regions,
    &nt_command_devices,
    &nt_command_gaps,
    &nt_command_coverage,
    &nt_command_journal,
    &nt_command_transaction,
    &nt_command_container,
    &nt_command_events,
    &nt_command_devices_set,
    &nt_command_devices_alias,
    &nt_command_devices_history,
    &nt_command_branches,
    &nt_command_image,
    &nt_command_watchlists,
    &nt_command_watchlists_add,
    &nt_command_watchlists_show,
    &nt_command_watchlists_remove,
    &nt_command_watchlists_delete,
    &nt_command_alerts,
    &nt_command_alerts_acknowledge,
    &nt_command_backup,
    &nt_command_restore,
    &nt_command_verify,
    &nt_command_retention_preview,
    &nt_command_retention_run,
    &nt_command_doctor,
    &nt_command_audit_log,
    &nt_command_audit_log_verify,
    &nt_command_enrol,
    &nt_command_agents,
    &nt_command_agents_enrol,
    &nt_command_agents_revoke,
    &nt_command_devices_pending,
    &nt_command_devices_approve,
    &nt_command_set_aside,
    &nt_command_set_aside_show,
    &nt_command_set_aside_replay,
    &nt_command_set_aside_discard,
    &nt_command_login,
    &nt_command_logout,
    &nt_command_password,
    &nt_command_users,
    &nt_command_users_add,
    &nt_command_users_set,
    &nt_command_users_disable,
    &nt_command_tokens,
    &nt_command_tokens_create,
    &nt_command_tokens_revoke,
};

static char *describe_commands(void)
{
    GString *text = g_string_new("Commands:\n");
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(text, "  %-20s %s\n", commands[i]->name, commands[i]->summary);
    g_string_append(text, "\n\"notetrail COMMAND --help\" says more. Without -c, it reads\n"
                          "~/.config/notetrail/client.conf, or else /etc/notetrail/client.conf.\n"
                          "Exit status: 0 done, 1 nothing found, 2 error.");
    return g_string_free(text, FALSE);
}

static const NtCommand *find_command(const char *name)
{
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i]->name, name))
            return commands[i];
    return NULL;
}

static int run_command(char **words, const char *config_path)
{
    g_autofree char *pair = g_strjoin(" ", words[0], words[1], NULL);
    const NtCommand *command = words[1] ? find_command(pair) : NULL;
    if (command)
        return nt_command_run(command, words + 1, config_path);
    command = find_command(words[0]);
    if (command)
        return nt_command_run(command, words, config_path);
    g_message("\"%s\" is not a command; \"notetrail --help\" lists them", words[0]);
    return NT_EXIT_ERROR;
}

int main(int argc, char **argv)
{
    nt_program_init("notetrail");
    /* "notetrail ... | head" ends in silence. libcurl raises no such signal. */
    signal(SIGPIPE, SIG_DFL);

    g_autofree char *config_path = NULL, *summary = describe_commands();
    gboolean show_version = FALSE;
    const GOptionEntry entries[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &config_path, "The client's configuration",
         "FILE"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &show_version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) options = g_option_context_new("COMMAND ...");
    g_option_context_set_summary(options, summary);
    g_option_context_set_strict_posix(options, TRUE);
    g_option_context_add_main_entries(options, entries, NULL);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(options, &argc, &argv, &error))
        return nt_program_fail(error);
    if (show_version) {
        g_print("notetrail " NT_VERSION "\n");
        return NT_EXIT_DONE;
    }
    if (argc < 2) {
        g_printerr("Usage: notetrail [-c DIR/client.conf] COMMAND ...\n\n%s\n", summary);
        return NT_EXIT_ERROR;
    }
    return run_command(argv + 1, config_path);
}
