#include "agent/commands/commands.h"
#include "agent/intake/intake.h"
#include "agent/redact.h"
#include "lib/base/error.h"
#include "lib/base/progress.h"

#include <glib/gstdio.h>

enum {
    MESSAGES_MAX = 20,
    PAUSE_US = 200000,
};

typedef struct {
    const NtAgentSettings *settings;
    NtProgress *progress;
    guint64 bytes_done, bytes_total;
    guint64 records, added, problems, hits;
    guint files, refused, paused;
} Submission;

static void tell(Submission *submission, const char *message)
{
    nt_progress_hide(submission->progress);
    nt_agent_log("%s", message);
}

static void take_problem(const char *message, gpointer user_data)
{
    Submission *submission = user_data;
    if (submission->problems++ <= MESSAGES_MAX)
        tell(submission,
             submission->problems <= MESSAGES_MAX ? message : "more bad records are not listed");
}

static void take_hit(const NtRecord *record, const NtWatchHit *hit, gpointer user_data)
{
    Submission *submission = user_data;
    g_autofree char *line = nt_hit_describe(record, hit);
    submission->hits++;
    nt_progress_hide(submission->progress);
    g_print("%s\n", line);
}

static void take_progress(guint64 done, guint64 total, gpointer user_data)
{
    (void)total;
    Submission *submission = user_data;
    nt_progress_update(submission->progress, submission->bytes_done + done,
                       submission->bytes_total);
}

/* Waiting for room makes sense only while a running agent drains the spool. */
static gboolean wait_for_room(const GError *cause, gpointer user_data)
{
    Submission *submission = user_data;
    const char *spool = submission->settings->spool;
    if (cause->code != NT_ERROR_THROTTLED || !nt_spool_is_claimed(spool) ||
        nt_spool_needs_replacing(spool))
        return FALSE;
    g_autofree char *message = g_strconcat("waiting for room: ", cause->message, NULL);
    if (!submission->paused++)
        tell(submission, message);
    g_usleep(PAUSE_US);
    return TRUE;
}

static guint64 size_of(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 ? (guint64)status.st_size : 0;
}

static gboolean take_file(Submission *submission, NtIntake *intake, const char *path,
                          GError **error)
{
    NtIntakeSummary summary;
    g_autoptr(GError) cause = NULL;
    NtIntakeResult result = nt_intake_file(intake, g_str_equal(path, "-") ? NULL : path,
                                           &submission->settings->rules, FALSE, &summary, &cause);
    if (result == NT_INTAKE_FAILED) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    if (cause && submission->refused++ <= MESSAGES_MAX)
        tell(submission, submission->refused <= MESSAGES_MAX ? cause->message
                                                             : "more refused files are not listed");
    submission->files++;
    submission->records += summary.read.records;
    submission->added += summary.added;
    submission->bytes_done += size_of(path);
    take_progress(0, 0, submission);
    return TRUE;
}

static gboolean submit(Submission *submission, NtSpool *spool, char **paths, GError **error)
{
    const NtIntakeHandlers handlers = {.problem = take_problem,
                                       .progress = take_progress,
                                       .pause = wait_for_room,
                                       .hit = take_hit,
                                       .user_data = submission};
    g_autoptr(NtIntake) intake = nt_intake_new(spool, submission->settings, &handlers);
    for (char **path = paths; *path; path++)
        submission->bytes_total += size_of(*path);
    for (char **path = paths; *path; path++) {
        if (!take_file(submission, intake, *path, error))
            return FALSE;
    }
    return submission->refused || submission->problems
               ? nt_intake_commit(intake, error)
               : nt_intake_commit_with_devices(intake, error);
}

static void print_summary(const Submission *submission)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%" G_GUINT64_FORMAT " records spooled from %u %s", submission->added,
                    submission->files, submission->files == 1 ? "file" : "files");
    if (submission->records > submission->added)
        g_string_append_printf(line, ", %" G_GUINT64_FORMAT " already in the spool",
                               submission->records - submission->added);
    if (submission->problems)
        g_string_append_printf(line, ", %" G_GUINT64_FORMAT " bad", submission->problems);
    if (submission->refused)
        g_string_append_printf(line, ", %u %s refused", submission->refused,
                               submission->refused == 1 ? "file" : "files");
    if (submission->hits)
        g_string_append_printf(line, ", %" G_GUINT64_FORMAT " watchlist %s", submission->hits,
                               submission->hits == 1 ? "hit" : "hits");
    g_printerr("%s\n", line->str);
}

int nt_agent_submit(const char *config_path, char **argv)
{
    g_auto(GStrv) paths = NULL;
    const GOptionEntry options[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL, NULL},
        {0},
    };
    const NtCommandLine line = {
        "submit FILE...",
        "Spools FSN, CSV and JSON Lines files (- is standard input) and leaves them in place.\n"
        "Prints a line for each watchlist hit.\n"
        "Exits with 2 if a file is refused or has bad records; the good records are kept.",
        options};
    g_autoptr(GError) error = NULL;
    g_autoptr(NtAgentSettings) settings = nt_command_begin(&line, config_path, argv, &error);
    if (!settings)
        return nt_command_fail(error);
    if (!paths) {
        nt_agent_log("submit needs at least one file");
        return NT_EXIT_ERROR;
    }
    g_autoptr(NtSpool) spool = nt_command_open_spool(settings, &error);
    if (!spool)
        return nt_command_fail(error);

    Submission submission = {.settings = settings, .progress = nt_progress_new("Spooling")};
    gboolean submitted = submit(&submission, spool, paths, &error);
    nt_progress_free(submission.progress);
    if (!submitted) {
        nt_agent_log("%s; not all was spooled, so submit the files again %s", error->message,
                     error->code == NT_ERROR_THROTTLED ? "after a flush" : "later");
        return NT_EXIT_ERROR;
    }
    print_summary(&submission);
    return submission.refused || submission.problems ? NT_EXIT_ERROR : NT_EXIT_DONE;
}
