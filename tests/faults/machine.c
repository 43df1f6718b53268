#include "machine.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static Knobs before_start = {.room = -1};
Knobs *knobs = &before_start;
const char *disk_folder;

__attribute__((constructor)) static void start(void)
{
    const char *folder = getenv("NOTETRAIL_FAULTY_DISK");
    if (!folder)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/knobs", folder);
    int fd = openat(AT_FDCWD, path, O_RDWR);
    Knobs *shared = mmap(NULL, sizeof *knobs, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        abort();
    close(fd);
    knobs = shared;
    disk_folder = folder;
}

bool is_on_disk(const char *path)
{
    return disk_folder && strncmp(path, disk_folder, strlen(disk_folder)) == 0 &&
           strncmp(path + strlen(disk_folder), "/files", strlen("/files")) == 0;
}

bool fd_is_on_disk(int fd)
{
    char name[32], path[PATH_MAX] = "";
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    return readlink(name, path, sizeof path - 1) > 0 && is_on_disk(path);
}

/* GLib reads the wall clock by one of these, depending on its version. */

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static __typeof__(&clock_gettime) _Atomic real;
    if (!real)
        real = REAL(clock_gettime);
    int result = real(clock_id, tp);
    if (clock_id == CLOCK_REALTIME)
        tp->tv_sec += knobs->clock_step_seconds;
    return result;
}

int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    (void)tz;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *tv = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}
