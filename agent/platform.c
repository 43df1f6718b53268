#define _GNU_SOURCE
#include "agent/platform.h"

#include "lib/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <xxhash.h>

struct NtLock {
    int fd;
};

static gint stop_requested;

gboolean nt_fail_errno(GError **error, const char *path)
{
    const char *cause = g_strerror(errno);
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s", path, cause);
}

NtLock *nt_lock_open(const char *path, GError **error)
{
    int fd = g_open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        nt_fail_errno(error, path);
        return NULL;
    }
    NtLock *lock = g_new(NtLock, 1);
    lock->fd = fd;
    return lock;
}

gboolean nt_lock_try(NtLock *lock, NtLockMode mode)
{
    flock(lock->fd, LOCK_UN);
    return mode == NT_LOCK_NONE ||
           flock(lock->fd, LOCK_NB | (mode == NT_LOCK_SHARED ? LOCK_SH : LOCK_EX)) == 0;
}

void nt_lock_free(NtLock *lock)
{
    if (lock)
        close(lock->fd);
    g_free(lock);
}

gint64 nt_disk_free_bytes(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || disk.f_blocks == 0)
        return G_MAXINT32;
    return (gint64)disk.f_bavail * (gint64)disk.f_frsize;
}

gboolean nt_file_has_writer(const char *path)
{
#ifdef F_SETLEASE
    /* Linux grants no read lease on a file that is open for writing. A writer that comes while we
     * hold the lease raises a signal: SIGURG, unlike the default, is ignored. */
    int fd = g_open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC, 0);
    if (fd < 0)
        return FALSE;
    gboolean has_writer =
        fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(fd);
    return has_writer;
#else
    (void)path;
    return FALSE;
#endif
}

guint64 nt_file_signature(const struct stat *status)
{
    const gint64 facts[] = {status->st_size,        (gint64)status->st_ino,
                            status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                            status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return XXH3_64bits(facts, sizeof facts) | 1;
}

FILE *nt_file_create_private(const char *path, GError **error)
{
    int fd = g_open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "wb");
    if (!file)
        nt_fail_errno(error, path);
    return file;
}

gboolean nt_file_rename(const char *from, const char *to, GError **error)
{
    return g_rename(from, to) == 0 || nt_fail_errno(error, from);
}

static void request_stop(int signal_number)
{
    (void)signal_number;
    g_atomic_int_set(&stop_requested, TRUE);
}

void nt_stop_on_signals(void)
{
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
}

gboolean nt_stop_requested(void)
{
    return g_atomic_int_get(&stop_requested);
}
