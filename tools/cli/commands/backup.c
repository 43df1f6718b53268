#include "lib/backup/file.h"
#include "lib/base/error.h"
#include "lib/base/progress.h"
#include "lib/base/scratch.h"
#include "tools/cli/commands/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

static gboolean copy_pages(NtClient *client, NtBackupFile *backup, GError **error)
{
    g_autoptr(NtProgress) progress = nt_progress_new("backing up, MB:");
    g_autoptr(json_t) parameters = json_object();
    if (!nt_backup_write_heading(backup, error))
        return FALSE;
    nt_client_start(client, "/v1/backup", parameters, NULL, NULL);
    while (nt_http_running(client->http)) {
        g_autoptr(NtReply) reply = nt_client_wait(client, error);
        if (!reply)
            return FALSE;
        g_autoptr(json_t) summary = nt_reply_summary(reply);
        if (json_object_set(parameters, "position", json_object_get(summary, "next")) == 0)
            nt_client_start(client, "/v1/backup", parameters, NULL, NULL);
        else if (!nt_json_true(summary, "last"))
            return nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink's answer lacks its summary");
        if (!nt_backup_write_page(backup, nt_slice_of_buffer(reply->body), error))
            return FALSE;
        nt_progress_update(progress, backup->bytes >> 20, 0);
    }
    return nt_backup_write_page(backup, nt_slice(NULL, 0), error);
}

static gboolean sync_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = g_open(folder, O_RDONLY, 0);
    gboolean synced = fd >= 0 && g_fsync(fd) == 0;
    return fd >= 0 && g_close(fd, NULL) && synced;
}

/* The file gets its name only once it is whole and synced, so a failure spoils no earlier one. */
static gboolean back_up_to_file(NtClient *client, NtBackupFile *backup, GError **error)
{
    g_autofree char *unfinished = g_strconcat(backup->name, ".part-XXXXXX", NULL);
    int fd = g_mkstemp(unfinished);
    g_autoptr(FILE) file = backup->file = fd < 0 ? NULL : fdopen(fd, "wb");
    g_autoptr(GError) fault = NULL;
    if (file && copy_pages(client, backup, &fault) && fflush(file) == 0 && g_fsync(fd) == 0 &&
        g_rename(unfinished, backup->name) == 0 && sync_folder_of(backup->name))
        return TRUE;
    if (!fault)
        g_set_error(&fault, NT_ERROR, NT_ERROR_UNAVAILABLE, "%s: %s", backup->name,
                    g_strerror(errno));
    g_propagate_error(error, g_steal_pointer(&fault));
    if (file)
        g_unlink(unfinished);
    return FALSE;
}

static gboolean back_up(NtRun *run, GError **error)
{
    NtBackupFile backup = {.file = stdout, .name = run->arguments[0]};
    if (g_str_equal(backup.name, "-") ? !copy_pages(run->client, &backup, error)
                                      : !back_up_to_file(run->client, &backup, error))
        return FALSE;
    g_autofree char *size = g_format_size(backup.bytes);
    g_printerr("%s backed up\n", size);
    return TRUE;
}

const NtCommand nt_command_backup = {
    .name = "backup",
    .arguments = "FILE",
    .summary = "Copy everything in the store to a file, while it runs",
    .details = "- is standard output. The file holds password hashes and is not encrypted.\n"
               "Keep sink.conf and sink.key with it.",
    .run = back_up,
};
