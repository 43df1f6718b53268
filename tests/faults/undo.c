/* undo/INODE.log is the length of its records, and then the records. undo/INODE is a hard link,
 * which keeps a removed file and stops its number from being reused.
 *
 * It uses only calls that disk.c leaves alone, or that pass through for files off the disk. */
#include "machine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ENTRY_RECORD = -1
};

/* For a file, `len` old bytes follow. For a folder, the path of an entry. */
typedef struct {
    int64_t before; /* the file's size, or the entry's inode (0: none) */
    int64_t offset; /* or ENTRY_RECORD */
    int64_t len;
} Record;

static void require(bool condition)
{
    if (!condition) {
        perror("the faulty disk's undo log");
        abort();
    }
}

static void pin(const char *path, ino_t inode)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/undo/%ju", disk_folder, (uintmax_t)inode);
    linkat(AT_FDCWD, path, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static UndoLog open_log(ino_t inode)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/undo/%ju.log", disk_folder, (uintmax_t)inode);
    UndoLog log = openat(AT_FDCWD, name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    require(log >= 0);
    while (flock(log, LOCK_EX) != 0)
        require(errno == EINTR);
    return log;
}

UndoLog undo_open(int fd)
{
    struct stat status;
    require(fstat(fd, &status) == 0);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    pin(name, status.st_ino);
    return open_log(status.st_ino);
}

UndoLog undo_open_parent(const char *path)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)(strrchr(path, '/') - path), path);
    struct stat status;
    return stat(parent, &status) == 0 ? open_log(status.st_ino) : -1;
}

void undo_close(UndoLog log)
{
    int cause = errno;
    close(log);
    errno = cause;
}

/* The length is written last, so a program that is killed here leaves no half record. */
static void append(UndoLog log, Record record, const void *bytes)
{
    int64_t used = 0;
    require(pread(log, &used, sizeof used, 0) >= 0);
    off_t end = (off_t)sizeof used + used;
    require(pwrite(log, &record, sizeof record, end) == sizeof record);
    require(pwrite(log, bytes, record.len, end + (off_t)sizeof record) == record.len);
    used += (int64_t)sizeof record + record.len;
    require(pwrite(log, &used, sizeof used, 0) == sizeof used);
}

/* Closing a second descriptor would drop SQLite's locks, so only a write-only file gets one. */
static void read_back(int fd, void *bytes, ssize_t len, off_t offset)
{
    if (len == 0 || pread(fd, bytes, len, offset) == len)
        return;
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    int reader = openat(AT_FDCWD, name, O_RDONLY | O_CLOEXEC);
    require(pread(reader, bytes, len, offset) == len);
    close(reader);
}

void undo_keep_bytes(UndoLog log, int fd, off_t offset, size_t len)
{
    struct stat status;
    require(fstat(fd, &status) == 0);
    size_t existing = status.st_size > offset ? (size_t)(status.st_size - offset) : 0;
    Record record = {status.st_size, offset, (int64_t)(len < existing ? len : existing)};
    void *bytes = malloc(record.len + 1);
    read_back(fd, bytes, record.len, offset);
    append(log, record, bytes);
    free(bytes);
}

void undo_keep_entry(UndoLog log, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return;
    if (exists)
        pin(path, status.st_ino);
    Record record = {exists ? (int64_t)status.st_ino : 0, ENTRY_RECORD, (int64_t)strlen(path)};
    append(log, record, path);
}

void undo_forget(UndoLog log)
{
    const int64_t used = 0;
    require(pwrite(log, &used, sizeof used, 0) == sizeof used);
}
