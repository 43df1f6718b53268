/* A preloaded library that gives a program a disk and a clock which can fail. 64-bit Linux only.
 *
 * NOTETRAIL_FAULTY_DISK names a folder D. Files under D/files are on the faulty disk, D/knobs
 * steers it, and D/undo holds what a power cut would take back. tools/faultlib/disk.py is the other
 * half. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Shared by all the programs on one disk, and by the harness. */
typedef struct {
    _Atomic int64_t room;          /* bytes by which files may still grow; negative: no limit */
    _Atomic int64_t room_is_shown; /* by statvfs(); otherwise the disk fills without warning */
    _Atomic int64_t refusals;      /* how often ENOSPC was given */
    _Atomic int64_t sync_us;       /* how long a sync takes */
    _Atomic int64_t syncs_ignored;
    _Atomic int64_t clock_step_seconds;
} Knobs;

extern Knobs *knobs;
extern const char *disk_folder;

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

bool is_on_disk(const char *path);
bool fd_is_on_disk(int fd);

/* The changes to one file or folder since its last sync. It is locked while open. */
typedef int UndoLog;

UndoLog undo_open(int fd);
/* Of the folder that holds `path`. */
UndoLog undo_open_parent(const char *path);
/* Keeps errno. */
void undo_close(UndoLog log);

/* Call these before the change. */
void undo_keep_bytes(UndoLog log, int fd, off_t offset, size_t len);
void undo_keep_entry(UndoLog log, const char *path);

void undo_forget(UndoLog log);
