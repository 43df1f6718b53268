#include "lib/base/folder.h"

#include "lib/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

gboolean nt_sync_parent(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = g_open(folder, O_RDONLY | O_CLOEXEC, 0);
    gboolean synced = (fd >= 0 && g_fsync(fd) == 0) ||
                      nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s", folder, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return synced;
}
