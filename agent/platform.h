/* The few calls that GLib does not make portable. A port to another system replaces this file. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef enum {
    NT_LOCK_NONE,
    NT_LOCK_SHARED,
    NT_LOCK_EXCLUSIVE,
} NtLockMode;

/* An advisory lock on a file. It ends with its process, however that ends. */
typedef struct NtLock NtLock;

NtLock *nt_lock_open(const char *path, GError **error);
/* Never waits. After FALSE, nothing is held. */
gboolean nt_lock_try(NtLock *lock, NtLockMode mode);
void nt_lock_free(NtLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtLock, nt_lock_free)

/* On the disk that holds `path`; G_MAXINT32 where that cannot be told. */
gint64 nt_disk_free_bytes(const char *path);
/* The kind of file system that holds `path`; 0 where that cannot be told. */
gint64 nt_disk_kind(const char *path);
/* FALSE where that cannot be told. */
gboolean nt_file_has_writer(const char *path);
/* A number that changes when the file is written or replaced; never 0. */
struct stat;
guint64 nt_file_signature(const struct stat *status);
/* An empty file to write, which only its owner can read. */
FILE *nt_file_create_private(const char *path, GError **error);
gboolean nt_file_rename(const char *from, const char *to, GError **error);
/* Fails with NT_ERROR_UNAVAILABLE and "PATH: " and the text of errno. */
gboolean nt_fail_errno(GError **error, const char *path);

/* A local socket that listens, for its owner alone, and for `group` unless that is NULL. It
 * replaces a socket that nobody listens on. -1 on failure. */
int nt_socket_listen(const char *path, const char *group, GError **error);
/* Whether the path is short enough for that, and the group exists. */
gboolean nt_socket_check(const char *path, const char *group, GError **error);

/* From now on, SIGTERM and SIGINT only make nt_stop_requested() true. */
void nt_stop_on_signals(void);
gboolean nt_stop_requested(void);
/* From now on, SIGHUP only makes the next nt_reload_take_request() true. */
void nt_reload_on_signal(void);
gboolean nt_reload_take_request(void);
