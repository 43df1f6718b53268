#define _GNU_SOURCE
#include "agent/platform.h"

#include "lib/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <grp.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <xxhash.h>
#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

struct NtLock {
    int fd;
};

static gint stop_requested, reload_requested;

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

gint64 nt_disk_kind(const char *path G_GNUC_UNUSED)
{
#ifdef __linux__
    struct statfs disk;
    if (statfs(path, &disk) == 0)
        return (guint32)disk.f_type;
#endif
    return 0;
}

gboolean nt_file_has_writer(const char *path)
{
#ifdef F_SETLEASE
    /* These refuse a lease unless their server has delegated the file, whoever has it open. */
    gint64 kind = nt_disk_kind(path);
    if (kind == NFS_SUPER_MAGIC || kind == CIFS_SUPER_MAGIC || kind == SMB2_SUPER_MAGIC)
        return FALSE;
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

static void remove_dead_socket(const struct sockaddr_un *address)
{
    GStatBuf status;
    if (g_lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return;
    if (connect(fd, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        g_unlink(address->sun_path);
    close(fd);
}

gboolean nt_socket_check(const char *path, const char *group, GError **error)
{
    gsize bytes_max = sizeof((struct sockaddr_un){0}).sun_path - 1;
    if (strlen(path) > bytes_max)
        return nt_fail(error, NT_ERROR_INVALID, "%s: a socket's path has at most %zu bytes", path,
                       bytes_max);
    return !group || getgrnam(group) ||
           nt_fail(error, NT_ERROR_INVALID, "there is no group \"%s\" for the socket", group);
}

int nt_socket_listen(const char *path, const char *group, GError **error)
{
    if (!nt_socket_check(path, group, error))
        return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    const struct group *members = group ? getgrnam(group) : NULL;
    remove_dead_socket(&address);
    /* Nobody can connect before listen(), so the mode is right in time. */
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        (!members || chown(path, (uid_t)-1, members->gr_gid) == 0) &&
        g_chmod(path, members ? 0660 : 0600) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    nt_fail_errno(error, path);
    if (fd >= 0)
        close(fd);
    return -1;
}

static void note_request(int signal_number)
{
    g_atomic_int_set(signal_number == SIGHUP ? &reload_requested : &stop_requested, TRUE);
}

static void take_as_request(int signal_number)
{
    struct sigaction action = {.sa_handler = note_request, .sa_flags = SA_RESTART};
    sigaction(signal_number, &action, NULL);
}

void nt_stop_on_signals(void)
{
    take_as_request(SIGTERM);
    take_as_request(SIGINT);
}

gboolean nt_stop_requested(void)
{
    return g_atomic_int_get(&stop_requested);
}

void nt_reload_on_signal(void)
{
    take_as_request(SIGHUP);
}

gboolean nt_reload_take_request(void)
{
    return g_atomic_int_compare_and_exchange(&reload_requested, TRUE, FALSE);
}
