/* The calls by which SQLite, RocksDB and GLib change files. A change takes effect at once, and
 * stays in an undo log until its own file is synced or, for a name, its own folder. */
#include "machine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define ALSO_AS_64(function)                                                                       \
    extern __typeof__(function##64) function##64 __attribute__((alias(#function)))

/* How many of the bytes fit. As on a real disk, the last write before ENOSPC is a short one. */
static ssize_t take_room(int fd, off_t offset, size_t len)
{
    struct stat status;
    int64_t room = knobs->room;
    if (room < 0 || fstat(fd, &status) != 0 || offset + (off_t)len <= status.st_size)
        return (ssize_t)len;
    int64_t growth = offset + (off_t)len - status.st_size, granted = growth < room ? growth : room;
    /* A lost race only leaves a little more room, and must not undo the harness's freeing it. */
    atomic_compare_exchange_strong(&knobs->room, &room, room - granted);
    if ((ssize_t)len > growth - granted)
        return (ssize_t)len - (growth - granted);
    knobs->refusals++;
    errno = ENOSPC;
    return -1;
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    if (!fd_is_on_disk(fd))
        return REAL(pwrite)(fd, buf, n, offset);
    UndoLog log = undo_open(fd);
    ssize_t len = take_room(fd, offset, n);
    if (len > 0) {
        undo_keep_bytes(log, fd, offset, len);
        len = REAL(pwrite)(fd, buf, len, offset);
    }
    undo_close(log);
    return len;
}
ALSO_AS_64(pwrite);

ssize_t write(int fd, const void *buf, size_t n)
{
    if (!fd_is_on_disk(fd))
        return REAL(write)(fd, buf, n);
    off_t offset = lseek(fd, 0, fcntl(fd, F_GETFL) & O_APPEND ? SEEK_END : SEEK_CUR);
    ssize_t len = pwrite(fd, buf, n, offset);
    if (len > 0)
        lseek(fd, offset + len, SEEK_SET);
    return len;
}

int ftruncate(int fd, off_t length)
{
    if (!fd_is_on_disk(fd))
        return REAL(ftruncate)(fd, length);
    UndoLog log = undo_open(fd);
    undo_keep_bytes(log, fd, length, SIZE_MAX);
    int result = REAL(ftruncate)(fd, length);
    undo_close(log);
    return result;
}
ALSO_AS_64(ftruncate);

/* Nothing is reserved, so any write may meet the full disk. */
int fallocate(int fd, int mode, off_t offset, off_t len)
{
    return fd_is_on_disk(fd) ? 0 : REAL(fallocate)(fd, mode, offset, len);
}
ALSO_AS_64(fallocate);

/* The real disk never loses power, so it is spared the sync. */
int fsync(int fd)
{
    if (!fd_is_on_disk(fd))
        return REAL(fsync)(fd);
    for (int64_t waited_us = 0; waited_us < knobs->sync_us; waited_us += 1000)
        usleep(1000);
    if (!knobs->syncs_ignored) {
        UndoLog log = undo_open(fd);
        undo_forget(log);
        undo_close(log);
    }
    return 0;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

static UndoLog before_naming(const char *path)
{
    if (!is_on_disk(path))
        return -1;
    UndoLog log = undo_open_parent(path);
    /* Without its folder the call will fail, and no sync could ever settle its record. */
    if (log >= 0)
        undo_keep_entry(log, path);
    return log;
}

static int after_naming(UndoLog log, int result)
{
    if (log >= 0)
        undo_close(log);
    return result;
}

int open(const char *file, int oflag, ...)
{
    va_list rest;
    va_start(rest, oflag);
    mode_t mode = oflag & O_CREAT || (oflag & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (!is_on_disk(file))
        return openat(AT_FDCWD, file, oflag, mode);
    UndoLog log = oflag & O_CREAT && access(file, F_OK) != 0 ? before_naming(file) : -1;
    int fd = after_naming(log, openat(AT_FDCWD, file, oflag & ~O_TRUNC, mode));
    return fd >= 0 && oflag & O_TRUNC && ftruncate(fd, 0) != 0 ? -1 : fd;
}
ALSO_AS_64(open);

int mkdir(const char *path, mode_t mode)
{
    UndoLog log = before_naming(path);
    return after_naming(log, mkdirat(AT_FDCWD, path, mode));
}

int link(const char *from, const char *to)
{
    UndoLog log = before_naming(to);
    return after_naming(log, linkat(AT_FDCWD, from, AT_FDCWD, to, 0));
}

int unlink(const char *name)
{
    UndoLog log = before_naming(name);
    return after_naming(log, unlinkat(AT_FDCWD, name, 0));
}

/* Both names go into the log of the new name's folder, so a rename is undone whole or not at all.
 */
int rename(const char *old, const char *new)
{
    UndoLog log = before_naming(new);
    if (log >= 0)
        undo_keep_entry(log, old);
    return after_naming(log, renameat(AT_FDCWD, old, AT_FDCWD, new));
}

int statvfs(const char *restrict file, struct statvfs *restrict buf)
{
    int result = REAL(statvfs)(file, buf);
    int64_t room = knobs->room;
    if (result == 0 && room >= 0 && knobs->room_is_shown && is_on_disk(file))
        buf->f_bavail = buf->f_bfree = room / buf->f_frsize;
    return result;
}

int statvfs64(const char *restrict file, struct statvfs64 *restrict buf)
{
    return statvfs(file, (struct statvfs *)buf);
}
