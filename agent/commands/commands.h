/* The agent's commands. Each takes its own name as argv[0], and returns the exit status. */
#pragma once

#include "agent/settings.h"
#include "agent/spool/spool.h"

int nt_agent_run(const char *config_path, char **argv);
int nt_agent_submit(const char *config_path, char **argv);
int nt_agent_flush(const char *config_path, char **argv);
int nt_agent_status(const char *config_path, char **argv);
int nt_agent_keygen(const char *config_path, char **argv);

typedef struct {
    const char *usage; /* the command's name and operands */
    const char *summary;
    const GOptionEntry *options; /* may be NULL */
} NtCommandLine;

/* Parses a command's options, which may include -c, and loads the settings. --help exits. */
NtAgentSettings *nt_command_begin(const NtCommandLine *line, const char *config_path, char **argv,
                                  GError **error);
/* A NULL path is an error that asks for -c. */
NtAgentSettings *nt_command_load(const char *config_path, GError **error);
NtSpool *nt_command_open_spool(const NtAgentSettings *settings, GError **error);
/* Logs the error, redacted, and returns NT_EXIT_ERROR. */
int nt_command_fail(const GError *error);
/* Advice for a spool whose rescue was incomplete, for g_free(). */
char *nt_command_loss_advice(const char *damaged_spool);
