#include "agent/intake/walk.h"

#include "agent/platform.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static gboolean is_ignored(const char *name)
{
    static const char *const ENDINGS[] = {"~",         ".tmp",       ".temp",       ".part",
                                          ".partial",  ".filepart",  ".crdownload", ".swp",
                                          "thumbs.db", "desktop.ini"};
    gsize len = strlen(name);
    for (gsize i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        gsize ending = strlen(ENDINGS[i]);
        if (len >= ending && g_ascii_strcasecmp(name + len - ending, ENDINGS[i]) == 0)
            return TRUE;
    }
    return name[0] == '.' || name[0] == '~';
}

static void report_errno(const NtWalk *walk, const char *path)
{
    if (walk->unreadable)
        walk->unreadable(path, g_strerror(errno), walk->user_data);
}

static gboolean is_first_visit(GHashTable *visited, const GStatBuf *folder)
{
    return g_hash_table_add(visited,
                            g_strdup_printf("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT,
                                            (guint64)folder->st_dev, (guint64)folder->st_ino));
}

/* A share that fails half way must not pass for a shorter listing. */
static const char *next_name(GDir *listing, const NtWalk *walk, const char *folder)
{
    errno = 0;
    const char *name = g_dir_read_name(listing);
    if (!name && errno)
        report_errno(walk, folder);
    return name;
}

static gboolean walk_folder(const char *folder, const NtWalk *walk, GHashTable *visited,
                            GQueue *folders)
{
    GStatBuf status;
    if (g_stat(folder, &status) == 0 && !is_first_visit(visited, &status))
        return TRUE;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing) {
        report_errno(walk, folder);
        return TRUE;
    }
    for (const char *name; (name = next_name(listing, walk, folder));) {
        if (is_ignored(name))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_stat(path, &status) != 0) {
            if (errno != ENOENT)
                report_errno(walk, path);
        } else if (S_ISDIR(status.st_mode)) {
            if (g_strcmp0(path, walk->skipped_folder) != 0)
                g_queue_push_tail(folders, g_steal_pointer(&path));
        } else if (S_ISREG(status.st_mode) &&
                   !walk->file(path, nt_file_signature(&status), walk->user_data)) {
            return FALSE;
        }
    }
    return TRUE;
}

gboolean nt_walk(const char *root, const NtWalk *walk)
{
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GQueue folders = G_QUEUE_INIT;
    gboolean going = walk_folder(root, walk, visited, &folders);
    while (going && folders.length) {
        g_autofree char *folder = g_queue_pop_head(&folders);
        going = walk_folder(folder, walk, visited, &folders);
    }
    g_queue_clear_full(&folders, g_free);
    return going;
}
