#include "lib/backup/file.h"

#include "lib/backup/page.h"
#include "lib/base/error.h"

#include <errno.h>

#define TITLE "notetrail backup "
#define HEADING TITLE "1\n"

enum {
    LENGTH_BYTES = 4
};

static void extend_chain(NtBackupFile *backup, NtSlice page)
{
    NtDigest both[] = {backup->chain, nt_digest(page)};
    backup->chain = nt_digest(nt_slice(both, sizeof both));
}

static gboolean write_bytes(NtBackupFile *backup, const void *data, gsize len, GError **error)
{
    backup->bytes += len;
    return len == 0 || fwrite(data, 1, len, backup->file) == len ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s", backup->name, g_strerror(errno));
}

gboolean nt_backup_write_heading(NtBackupFile *backup, GError **error)
{
    return write_bytes(backup, HEADING, strlen(HEADING), error);
}

gboolean nt_backup_write_page(NtBackupFile *backup, NtSlice page, GError **error)
{
    guint8 length[LENGTH_BYTES];
    nt_store_be(length, page.len, LENGTH_BYTES);
    extend_chain(backup, page);
    return write_bytes(backup, length, sizeof length, error) &&
           write_bytes(backup, page.data, page.len, error) &&
           write_bytes(backup, &backup->chain, sizeof backup->chain, error);
}

static gboolean read_bytes(NtBackupFile *backup, void *data, gsize len, GError **error)
{
    gsize got = len ? fread(data, 1, len, backup->file) : 0;
    backup->bytes += got;
    if (ferror(backup->file))
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s", backup->name, g_strerror(errno));
    return got == len || nt_fail(error, NT_ERROR_INVALID,
                                 "%s: the backup is cut short at byte %" G_GUINT64_FORMAT,
                                 backup->name, backup->bytes);
}

gboolean nt_backup_read_heading(NtBackupFile *backup, GError **error)
{
    char heading[sizeof HEADING] = "";
    backup->bytes = fread(heading, 1, strlen(HEADING), backup->file);
    return g_str_equal(heading, HEADING) ||
           nt_fail(error, NT_ERROR_INVALID, "%s: %s", backup->name,
                   g_str_has_prefix(heading, TITLE) ? "the backup is of a later release"
                                                    : "not a notetrail backup");
}

GBytes *nt_backup_read_page(NtBackupFile *backup, GError **error)
{
    guint64 start = backup->bytes;
    guint8 length[LENGTH_BYTES];
    if (!read_bytes(backup, length, sizeof length, error))
        return NULL;
    gsize len = nt_load_be(length, LENGTH_BYTES);
    if (len <= NT_PAGE_BYTES_MAX) {
        g_autofree guint8 *page = g_malloc(len);
        NtDigest stated;
        if (!read_bytes(backup, page, len, error) ||
            !read_bytes(backup, &stated, sizeof stated, error))
            return NULL;
        extend_chain(backup, nt_slice(page, len));
        if (memcmp(&stated, &backup->chain, sizeof stated) == 0 &&
            (len > 0 || fgetc(backup->file) == EOF))
            return g_bytes_new_take(g_steal_pointer(&page), len);
    }
    g_set_error(error, NT_ERROR, NT_ERROR_INVALID,
                "%s: the backup is damaged in the page at byte %" G_GUINT64_FORMAT, backup->name,
                start);
    return NULL;
}
