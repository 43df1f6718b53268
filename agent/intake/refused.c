#include "agent/intake/refused.h"

#include "agent/intake/walk.h"
#include "agent/platform.h"

#include <glib/gstdio.h>
#include <string.h>

static const char REASON[] = ".reason";
static const char BAD_RECORDS[] = ".bad-records";

char *nt_refused_folder(const char *inbox)
{
    return g_build_filename(inbox, "refused", NULL);
}

static char *mirrored_path(const char *inbox, const char *path)
{
    g_autofree char *folder = nt_refused_folder(inbox);
    return g_build_filename(folder, path + strlen(inbox), NULL);
}

static gboolean is_explanation(const char *path)
{
    return g_str_has_suffix(path, REASON) || g_str_has_suffix(path, BAD_RECORDS);
}

static gboolean write_explanation(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0750) != 0)
        return nt_fail_errno(error, folder);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0640, error);
}

gboolean nt_refused_move(const char *inbox, const char *path, const char *reason, GError **error)
{
    g_autofree char *wanted = mirrored_path(inbox, path);
    g_autofree char *target = g_strdup(wanted);
    for (guint n = 2; is_explanation(target) || g_file_test(target, G_FILE_TEST_EXISTS); n++) {
        g_free(target);
        target = g_strdup_printf("%s.%u", wanted, n);
    }
    g_autofree char *reason_path = g_strconcat(target, REASON, NULL);
    return write_explanation(reason_path, reason, error) && nt_file_rename(path, target, error);
}

gboolean nt_refused_list_records(const char *inbox, const char *path, const char *list,
                                 GError **error)
{
    g_autofree char *mirrored = mirrored_path(inbox, path);
    g_autofree char *list_path = g_strconcat(mirrored, BAD_RECORDS, NULL);
    if (*list)
        return write_explanation(list_path, list, error);
    g_unlink(list_path);
    return TRUE;
}

static gboolean count_file(const char *path, guint64 signature, gpointer count)
{
    (void)signature;
    *(gint64 *)count += !is_explanation(path);
    return TRUE;
}

gint64 nt_refused_count(const char *inbox)
{
    g_autofree char *folder = nt_refused_folder(inbox);
    gint64 count = 0;
    nt_walk(folder, &(NtWalk){.file = count_file, .user_data = &count});
    return count;
}
