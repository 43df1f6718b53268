#include "agent/intake/refused.h"

#include "agent/intake/walk.h"
#include "agent/platform.h"
#include "agent/redact.h"
#include "lib/base/error.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    NAME_CHARACTERS_KEPT = 50, /* of up to four bytes, so that the endings fit */
};

static const char REASON[] = ".reason";
static const char BAD_RECORDS[] = ".bad-records";

char *nt_refused_folder(const NtInboxSettings *inbox)
{
    return inbox->reasons ? NULL : g_build_filename(inbox->path, "refused", NULL);
}

static char *mirrored_path(const NtInboxFile *file)
{
    g_autofree char *folder = nt_refused_folder(file->inbox);
    return g_build_filename(folder, file->path + strlen(file->inbox->path), NULL);
}

/* It may outlive its file, so it carries no private part of the name. */
static char *explanation_path(const NtInboxFile *file, const char *ending)
{
    g_autofree char *shown = nt_path_shown(file->rules, file->path);
    if (!file->inbox->reasons && g_str_equal(shown, file->path)) {
        g_autofree char *mirrored = mirrored_path(file);
        return g_strconcat(mirrored, ending, NULL);
    }
    g_autofree char *refused = nt_refused_folder(file->inbox);
    g_autofree char *name = g_strdelimit(g_filename_display_basename(shown), "*", 'x');
    if (g_utf8_strlen(name, -1) > NAME_CHARACTERS_KEPT)
        *g_utf8_offset_to_pointer(name, NAME_CHARACTERS_KEPT) = '\0';
    return g_strdup_printf("%s" G_DIR_SEPARATOR_S "%s.%016" G_GINT64_MODIFIER "x%s",
                           refused ? refused : file->inbox->reasons, name, file->hash, ending);
}

static gboolean is_explanation(const char *path)
{
    return g_str_has_suffix(path, REASON) || g_str_has_suffix(path, BAD_RECORDS);
}

static gboolean fail_to_write(const NtInboxFile *file, GError **error)
{
    return nt_fail_errno(error, file->inbox->reasons ? file->inbox->reasons : file->inbox->path);
}

static gboolean write_explanation(const NtInboxFile *file, const char *path, const char *text,
                                  GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return (g_mkdir_with_parents(folder, 0750) == 0 &&
            g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0640, NULL)) ||
           fail_to_write(file, error);
}

gboolean nt_refused_move(const NtInboxFile *file, const char *reason, GError **error)
{
    g_autofree char *wanted = mirrored_path(file);
    g_autofree char *target = g_strdup(wanted);
    for (guint n = 2; is_explanation(target) || g_file_test(target, G_FILE_TEST_EXISTS); n++) {
        g_free(target);
        target = g_strdup_printf("%s.%u", wanted, n);
    }
    g_autofree char *reason_path = g_strconcat(target, REASON, NULL);
    return write_explanation(file, reason_path, reason, error) &&
           (g_rename(file->path, target) == 0 || fail_to_write(file, error));
}

gboolean nt_refused_explain(const NtInboxFile *file, gboolean refused, const char *text,
                            GError **error)
{
    /* In a writable inbox, NAME.reason belongs to a file that was moved. */
    const gboolean as_reason = refused && file->inbox->reasons;
    g_autofree char *list = explanation_path(file, BAD_RECORDS);
    g_autofree char *reason = explanation_path(file, REASON);
    g_unlink(list);
    if (file->inbox->reasons)
        g_unlink(reason);
    return !*text || write_explanation(file, as_reason ? reason : list, text, error);
}

typedef struct {
    const NtInboxSettings *inbox;
    const char *folder;
    void (*each)(const NtRules *rules, gpointer user_data);
    gpointer user_data;
    gint64 count;
} Counting;

static gboolean count_file(const char *path, guint64 signature G_GNUC_UNUSED, gpointer user_data)
{
    Counting *counting = user_data;
    if (is_explanation(path))
        return TRUE;
    counting->count++;
    g_autofree char *folder = g_path_get_dirname(path + strlen(counting->folder));
    if (counting->each)
        counting->each(nt_rules_find(&counting->inbox->rules, folder), counting->user_data);
    return TRUE;
}

gint64 nt_refused_count(const NtInboxSettings *inbox,
                        void (*each)(const NtRules *rules, gpointer user_data), gpointer user_data)
{
    g_autofree char *folder = nt_refused_folder(inbox);
    Counting counting = {inbox, folder, each, user_data, 0};
    if (folder)
        nt_walk(folder, &(NtWalk){.file = count_file, .user_data = &counting});
    return counting.count;
}
