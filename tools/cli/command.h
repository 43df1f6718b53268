/* A command of the CLI, and one run of it. */
#pragma once

#include "lib/base/json.h"
#include "lib/write/rows.h"
#include "tools/cli/client.h"

#include <stdio.h>

typedef struct NtCommand NtCommand;

typedef struct {
    const NtCommand *command;
    char **arguments;
    json_t *options; /* of those given: name to text, "true" for a flag */
    NtFormat format;
    NtClient *client; /* NULL for an offline command */
    int status;       /* NT_EXIT_DONE unless the command says otherwise */
    gboolean printed_header;
    const char *fsn_path; /* where --format fsn writes, or NULL */
} NtRun;

typedef struct {
    const char *name;
    /* How help shows the value; NULL for a flag. Repeats of an "A..." are joined by commas. */
    const char *value;
    const char *help;
} NtOption;

enum {
    NT_OPTIONS_MAX = 24
};

struct NtCommand {
    const char *name;      /* one word or two */
    const char *arguments; /* as help shows them: "A", "[A]" and "A..." tell how many it takes */
    const char *summary;
    const char *details; /* optional */
    gboolean (*run)(NtRun *run, GError **error);
    NtOption options[NT_OPTIONS_MAX];
    gboolean lists;         /* it takes --format */
    gboolean writes_fsn;    /* it takes --format fsn with --output */
    gboolean offline;       /* it needs no configuration */
    gboolean without_login; /* its token file may be absent */
    /* For the plain commands of tools/cli/plain.h. */
    const char *path;
    const char *parameter; /* the one that its argument gives */
};

/* Parses `words`, which start with the command's last word, and runs it. Returns the exit status.
 */
int nt_command_run(const NtCommand *command, char **words, const char *config_path);

static inline const char *nt_run_option(const NtRun *run, const char *name)
{
    return nt_json_text(run->options, name);
}

/* Opens a file that the user named, or standard input for "-". Close it with fclose(). The caller
 * closes the result. */
FILE *nt_open_input(const char *path, GError **error);
/* For a progress bar: 0 for a pipe. */
guint64 nt_input_size(FILE *file);
