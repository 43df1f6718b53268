#include "lib/base/scratch.h"

#include "lib/base/error.h"

#include <errno.h>
#include <glib/gstdio.h>

FILE *nt_scratch_open(GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "notetrail-XXXXXX", NULL);
    int fd = g_mkstemp(path);
    FILE *file = fd >= 0 && g_unlink(path) == 0 ? fdopen(fd, "w+b") : NULL;
    if (!file) {
        g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "cannot make a file in %s: %s",
                    g_get_tmp_dir(), g_strerror(errno));
        if (fd >= 0)
            g_close(fd, NULL);
    }
    return file;
}
