#include "lib/backup/file.h"
#include "lib/backup/page.h"
#include "lib/base/error.h"
#include "lib/base/progress.h"
#include "lib/base/scratch.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/requests.h"

#include <errno.h>

enum {
    PAGES_IN_FLIGHT = 3
};

typedef struct {
    NtClient *client;
    json_t *summary;
    /* Receipts must not be stored before the notes that they vouch for, so these pages wait. */
    FILE *registry_pages;
    GArray *registry_sizes;
} Restore;

static gboolean scratch_fault(GError **error)
{
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "a temporary file in %s: %s", g_get_tmp_dir(),
                   g_strerror(errno));
}

static gboolean take_page(Restore *restore, GBytes *page, GError **error)
{
    NtSlice bytes = nt_slice_of_bytes(page);
    if (bytes.data[0] == NT_PAGE_REGISTRY) {
        g_array_append_val(restore->registry_sizes, bytes.len);
        return fwrite(bytes.data, bytes.len, 1, restore->registry_pages) == 1 ||
               scratch_fault(error);
    }
    nt_client_start(restore->client, "/v1/restore", NULL, page, NULL);
    return nt_requests_wait(restore->client, PAGES_IN_FLIGHT - 1, restore->summary, error);
}

static gboolean restore_registry(Restore *restore, GError **error)
{
    off_t at = ftello(restore->registry_pages);
    for (guint i = restore->registry_sizes->len; i-- > 0;) {
        gsize len = g_array_index(restore->registry_sizes, gsize, i);
        guint8 *bytes = g_malloc(len);
        g_autoptr(GBytes) page = g_bytes_new_take(bytes, len);
        at -= (off_t)len;
        if (fseeko(restore->registry_pages, at, SEEK_SET) != 0 ||
            fread(bytes, len, 1, restore->registry_pages) != 1)
            return scratch_fault(error);
        nt_client_start(restore->client, "/v1/restore", NULL, page, NULL);
        if (!nt_requests_wait(restore->client, 0, restore->summary, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean restore_pages(Restore *restore, NtBackupFile *backup, GError **error)
{
    g_autoptr(NtProgress) progress = nt_progress_new("restoring");
    guint64 size = nt_input_size(backup->file);
    for (;;) {
        g_autoptr(GBytes) page = nt_backup_read_page(backup, error);
        if (page && g_bytes_get_size(page) == 0)
            return nt_requests_wait(restore->client, 0, restore->summary, error) &&
                   restore_registry(restore, error);
        if (!page || !take_page(restore, page, error))
            return FALSE;
        nt_progress_update(progress, backup->bytes, size);
    }
}

static gboolean run_restore(NtRun *run, GError **error)
{
    g_autoptr(FILE) file = nt_open_input(run->arguments[0], error);
    NtBackupFile backup = {.file = file, .name = run->arguments[0]};
    if (!file || !nt_backup_read_heading(&backup, error))
        return FALSE;
    g_autoptr(FILE) registry_pages = nt_scratch_open(error);
    g_autoptr(GArray) registry_sizes = g_array_new(FALSE, FALSE, sizeof(gsize));
    g_autoptr(json_t) summary = json_object();
    Restore restore = {run->client, summary, registry_pages, registry_sizes};
    if (!registry_pages || !restore_pages(&restore, &backup, error)) {
        g_prefix_error(error, "the restore is incomplete, and is safe to run again: ");
        return FALSE;
    }
    g_printerr("%ld records restored\n", (long)nt_json_int(summary, "records"));
    return TRUE;
}

const NtCommand nt_command_restore = {
    .name = "restore",
    .arguments = "FILE",
    .summary = "Add a backup to the store, of either kind and key scheme",
    .details = "- is standard input. It deletes nothing, and what the store holds already stays.",
    .run = run_restore,
};
