#include "agent/commands/check.h"
#include "agent/commands/commands.h"
#include "agent/redact.h"
#include "lib/base/error.h"
#include "lib/base/program.h"

static const struct {
    const char *name;
    int (*run)(const char *config_path, char **argv);
} COMMANDS[] = {
    {"run", nt_agent_run},       {"submit", nt_agent_submit}, {"flush", nt_agent_flush},
    {"status", nt_agent_status}, {"keygen", nt_agent_keygen},
};

static const char SUMMARY[] = "Spools banknote captures and delivers them to a notetrail sink.\n\n"
                              "Commands, each with --help:\n"
                              "  run             Watch the inbox and forward, until stopped\n"
                              "  submit FILE...  Spool these files (- is standard input)\n"
                              "  flush           Wait until the sink has confirmed the spool\n"
                              "  status          Show the backlog and what is wrong\n"
                              "  keygen          Make the key file and print the public key";

int main(int argc, char **argv)
{
    nt_program_init("notetrail-agent");
    g_autofree char *config_path = NULL;
    gboolean version = FALSE, check = FALSE, check_connection = FALSE;
    const GOptionEntry options[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &config_path, "The agent's configuration",
         "FILE"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &check,
         "Check the configuration and the files that it names, and exit", NULL},
        {"check-connection", 0, 0, G_OPTION_ARG_NONE, &check_connection,
         "As --check, and try each URL", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("COMMAND");
    g_option_context_set_summary(context, SUMMARY);
    g_option_context_set_strict_posix(context, TRUE);
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return nt_command_fail(error);
    if (version) {
        g_print("notetrail-agent %s\n", NT_VERSION);
        return NT_EXIT_DONE;
    }
    if (check || check_connection) {
        if (argc == 1)
            return nt_agent_check(config_path, check_connection);
        nt_agent_log("a check takes no command; see --help");
        return NT_EXIT_ERROR;
    }
    for (gsize i = 0; argc > 1 && i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(argv[1], COMMANDS[i].name))
            return COMMANDS[i].run(config_path, argv + 1);
    }
    if (argc > 1)
        nt_agent_log("there is no command \"%s\"; see --help", argv[1]);
    else
        nt_agent_log("name a command: run, submit, flush, status or keygen; see --help");
    return NT_EXIT_ERROR;
}
