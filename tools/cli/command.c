#include "tools/cli/command.h"

#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/read/names/file_name.h"
#include "tools/cli/result.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where GLib puts what it parses. */
typedef struct {
    char **texts[NT_OPTIONS_MAX];
    gboolean flags[NT_OPTIONS_MAX];
    char *format, *output, *config_path;
} Parsed;

static void parsed_clear(Parsed *parsed)
{
    for (guint i = 0; i < NT_OPTIONS_MAX; i++)
        g_strfreev(parsed->texts[i]);
    g_free(parsed->format);
    g_free(parsed->output);
    g_free(parsed->config_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parsed, parsed_clear)

static void add_entry(GOptionContext *context, const NtOption *option, char letter, GOptionArg kind,
                      gpointer place)
{
    GOptionEntry entries[] = {{option->name, letter, 0, kind, place, option->help, option->value},
                              G_OPTION_ENTRY_NULL};
    g_option_context_add_main_entries(context, entries, NULL);
}

static gboolean has_option(const NtCommand *command, const char *name)
{
    for (guint i = 0; i < NT_OPTIONS_MAX; i++)
        if (g_strcmp0(command->options[i].name, name) == 0)
            return TRUE;
    return FALSE;
}

static gboolean parse_words(const NtCommand *command, char ***words, Parsed *parsed, GError **error)
{
    static const NtOption format = {"format", "FORMAT", "table (the default), csv or json"};
    static const NtOption or_fsn = {"format", "FORMAT", "table (the default), csv, json or fsn"};
    static const NtOption output = {"output", "FILE", "Write to this file; CSV opens in Excel"};
    static const NtOption config = {"config", "FILE", "The client's configuration"};
    g_autofree char *usage = g_strjoin(" ", command->name, command->arguments, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->details);
    for (guint i = 0; i < NT_OPTIONS_MAX && command->options[i].name; i++)
        add_entry(context, &command->options[i], 0,
                  command->options[i].value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                  command->options[i].value ? (gpointer)&parsed->texts[i] : &parsed->flags[i]);
    if (command->lists)
        add_entry(context, command->writes_fsn ? &or_fsn : &format, 0, G_OPTION_ARG_FILENAME,
                  &parsed->format);
    if (command->lists && !has_option(command, output.name))
        add_entry(context, &output, 0, G_OPTION_ARG_FILENAME, &parsed->output);
    if (!command->offline)
        add_entry(context, &config, 'c', G_OPTION_ARG_FILENAME, &parsed->config_path);
    return g_option_context_parse_strv(context, words, error);
}

static gboolean check_arguments(const NtRun *run, GError **error)
{
    const NtCommand *command = run->command;
    g_auto(GStrv) expected = g_strsplit(command->arguments, " ", -1);
    guint least = 0, most = g_strv_length(expected), given = g_strv_length(run->arguments);
    for (char **word = expected; *word; word++) {
        least += **word != '[';
        if (strstr(*word, "..."))
            most = G_MAXUINT;
    }
    return (given >= least && given <= most) ||
           nt_fail(error, NT_ERROR_INVALID, "usage: notetrail %s%s %s",
                   command->offline ? "" : "-c DIR/client.conf ", command->name,
                   command->arguments);
}

static json_t *value_of(const NtOption *option, char **texts)
{
    if (!texts)
        return json_string("true");
    if (!g_str_has_suffix(option->value, "..."))
        return nt_json_string(texts[g_strv_length(texts) - 1]);
    g_autofree char *list = g_strjoinv(",", texts);
    return nt_json_string(list);
}

static gboolean run_into_file(NtRun *run, const Parsed *parsed, GError **error)
{
    json_object_set_new(run->options, "output", nt_json_string(parsed->output));
    if (parsed->format)
        json_object_set_new(run->options, "format", nt_json_string(parsed->format));
    g_auto(NtResult) result = {0};
    if (!nt_result_open(&result, run, error))
        return FALSE;
    if (result.is_workbook)
        return nt_fail(error, NT_ERROR_INVALID,
                       "only lookup writes a workbook; name a .csv file, which Excel opens");
    /* The command writes its own manifest, which vouches for the very bytes that the sink sent. */
    if (result.manifest_path)
        json_object_set_new(run->options, "manifest", nt_json_string(result.manifest_path));
    const char *mark =
        run->format == NT_FORMAT_CSV && !result.manifest_path ? NT_BYTE_ORDER_MARK : "";
    return nt_result_write(&result, nt_slice_of_text(mark), error) &&
           run->command->run(run, error) && nt_result_finish(&result, error);
}

static gboolean choose_format(NtRun *run, const Parsed *parsed, GError **error)
{
    gboolean is_fsn = parsed->format
                          ? g_ascii_strcasecmp(parsed->format, "fsn") == 0
                          : parsed->output && nt_name_has_extension(parsed->output, ".fsn");
    if (!is_fsn)
        return !parsed->format || nt_format_parse(parsed->format, &run->format, error);
    if (!run->command->writes_fsn)
        return nt_fail(error, NT_ERROR_INVALID, "%s cannot write FSN", run->command->name);
    run->fsn_path = parsed->output;
    return run->fsn_path || nt_fail(error, NT_ERROR_INVALID, "--format fsn needs --output FILE");
}

/* The user's own, or else the package's. NULL if there is neither. */
static char *find_config(void)
{
    const char *const folders[] = {g_get_user_config_dir(), "/etc"};
    for (guint i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], "notetrail", "client.conf", NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static gboolean parse_and_run(NtRun *run, char ***words, const char *config_path, GError **error)
{
    const NtCommand *command = run->command;
    g_auto(Parsed) parsed = {0};
    if (!parse_words(command, words, &parsed, error))
        return FALSE;
    run->arguments = *words + 1 + (g_strcmp0((*words)[1], "--") == 0);
    for (guint i = 0; i < NT_OPTIONS_MAX; i++)
        if (parsed.texts[i] || parsed.flags[i])
            json_object_set_new(run->options, command->options[i].name,
                                value_of(&command->options[i], parsed.texts[i]));
    if (!check_arguments(run, error) || !choose_format(run, &parsed, error))
        return FALSE;

    if (parsed.config_path)
        config_path = parsed.config_path;
    g_autofree char *usual_path = config_path ? NULL : find_config();
    if (usual_path)
        config_path = usual_path;
    if (!command->offline && !config_path)
        return nt_fail(error, NT_ERROR_INVALID, "name the configuration: -c DIR/client.conf");
    g_autoptr(NtClient) client = NULL;
    if (!command->offline &&
        !(client = nt_client_open(config_path, !command->without_login, error)))
        return FALSE;
    run->client = client;
    if (parsed.output && !run->fsn_path)
        return run_into_file(run, &parsed, error);
    return command->run(run, error) &&
           (fflush(stdout) == 0 ||
            nt_fail(error, NT_ERROR_UNAVAILABLE, "standard output: %s", g_strerror(errno)));
}

int nt_command_run(const NtCommand *command, char **words, const char *config_path)
{
    g_auto(GStrv) own_words = g_strdupv(words);
    g_autoptr(json_t) options = json_object();
    g_autoptr(GError) error = NULL;
    NtRun run = {.command = command, .options = options};
    return parse_and_run(&run, &own_words, config_path, &error) ? run.status
                                                                : nt_program_fail(error);
}

FILE *nt_open_input(const char *path, GError **error)
{
    FILE *file = g_str_equal(path, "-") ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rb");
    if (!file)
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "%s: %s", path, g_strerror(errno));
    return file;
}

guint64 nt_input_size(FILE *file)
{
    struct stat status;
    return fstat(fileno(file), &status) == 0 ? (guint64)status.st_size : 0;
}
