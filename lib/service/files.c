#include "lib/service/files.h"

#include "lib/base/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

static gboolean fail_access(const char *path, int mode, GError **error)
{
    const char *cause = g_strerror(errno);
    return nt_fail(error, NT_ERROR_DENIED, "user %s cannot %s %s: %s", g_get_user_name(),
                   mode & W_OK ? "write" : "read", path, cause);
}

gboolean nt_file_check(const char *path, int mode, GError **error)
{
    return g_access(path, mode) == 0 || fail_access(path, mode, error);
}

gboolean nt_file_check_if_there(const char *path, GError **error)
{
    return g_access(path, R_OK | W_OK) == 0 || errno == ENOENT || fail_access(path, W_OK, error);
}

gboolean nt_folder_check(const char *path, int mode, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return nt_fail(error, NT_ERROR_INVALID, "%s is not a folder", path);
    return nt_file_check(path, mode | X_OK, error);
}

char *nt_nearest_existing(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_file_test(path, G_FILE_TEST_EXISTS) || g_str_equal(parent, path)
               ? g_strdup(path)
               : nt_nearest_existing(parent);
}

gboolean nt_folder_check_or_makeable(const char *path, GError **error)
{
    g_autofree char *existing = nt_nearest_existing(path);
    return nt_folder_check(existing, g_str_equal(existing, path) ? R_OK | W_OK : W_OK, error);
}

gboolean nt_folder_check_parent(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return nt_folder_check(parent, W_OK, error);
}

gboolean nt_authorities_check(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) &&
           (strstr(text, "CERTIFICATE-----") ||
            nt_fail(error, NT_ERROR_INVALID, "%s holds no PEM certificate", path));
}
