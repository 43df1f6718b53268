/* Reads a capture file of any format as a stream of normal records, in bounded memory. */
#pragma once

#include "lib/note/record.h"

#include <stdio.h>

typedef struct {
    GTimeZone *zone;    /* of times that have no offset */
    const char *device; /* of records that name none; in normal form */
    /* The writer may not have finished. A last record that may be incomplete is then left unread
     * and shows in `unfinished`; a head that stops short, or a stale FSN count, is no fault. */
    gboolean may_grow;
    /* How many distinct records are counted in memory (ordinals.h); 0: NT_ORDINALS_IN_MEMORY. */
    gsize distinct_in_memory;
    const char *encoding;       /* of text files, as iconv names it; NULL: UTF-8 */
    const char *const *columns; /* "FIELD=HEADER" or "FIELD=NUMBER", NULL-terminated; optional */
    /* Optional: the event and texts that `supplied` marks in it fill what a record does not say,
     * and win over what the file's name says. */
    const NtRecord *context;
    const char *const
        *name_patterns;     /* tried before the known schemes; NULL-terminated; optional */
    const char *date_order; /* "dmy", "mdy" or "ymd"; NULL refuses a date that needs it */
    /* Gets a line that names each sheet that is skipped. If NULL, they are logged. */
    GString *skipped;
} NtReadOptions;

typedef struct {
    /* Gets each good record in file order, with its ordinal set. */
    NtRecordFunc record;
    /* Gets "NAME: PLACE: CAUSE" for each bad record, and for a file that is cut short. */
    void (*problem)(const char *message, gpointer user_data);
    /* Optional. Called now and then; `total` is 0 where the size is not known. */
    void (*progress)(guint64 done, guint64 total, gpointer user_data);
    gpointer user_data;
} NtReadHandlers;

typedef struct {
    guint64 records;
    guint64 problems;
    gboolean unfinished;
} NtReadSummary;

/* Reads `file`, which may be a pipe, to its end. The content tells the format; `name` gives
 * context, and is masked in messages. An empty file holds no records. It fails with
 * NT_ERROR_INVALID or NT_ERROR_TOO_LARGE for a file that is refused, with NT_ERROR_UNAVAILABLE for
 * an I/O fault, or with the handler's error. `summary` is filled in either way. */
gboolean nt_read_captures(FILE *file, const char *name, const NtReadOptions *options,
                          const NtReadHandlers *handlers, NtReadSummary *summary, GError **error);
