/* A backup as a stream: a heading, pages that each vouch for all before them, and an end mark. */
#pragma once

#include "lib/base/crypto.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    const char *name; /* for messages */
    guint64 bytes;    /* read or written so far */
    NtDigest chain;
} NtBackupFile;

gboolean nt_backup_write_heading(NtBackupFile *backup, GError **error);
/* An empty page is the end mark. */
gboolean nt_backup_write_page(NtBackupFile *backup, NtSlice page, GError **error);

gboolean nt_backup_read_heading(NtBackupFile *backup, GError **error);
/* The next page, which is empty at the end. A file that is damaged or cut short is an error. The
 * caller frees the result. */
GBytes *nt_backup_read_page(NtBackupFile *backup, GError **error);
