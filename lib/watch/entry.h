/* One line of a watchlist. */
#pragma once

#include "lib/note/selector.h"

enum {
    NT_WATCH_ENTRIES_MAX = 1000 * 1000,
    NT_WATCH_FILE_BYTES_MAX = 128 * 1024 * 1024,
    /* A pattern or range that fixes fewer characters would match nearly everything. */
    NT_WATCH_FIXED_MIN = 4,
    NT_WATCH_COVERS_MAX = 2,
};

/* It owns nothing. Its texts are in normal form, and an empty one says nothing. */
typedef struct {
    NtSelector selector; /* a serial, a pattern or a range */
    NtSlice currency, value, note;
} NtWatchEntry;

/* The stored form. The note comes last, and the rest is the entry's identity. */
void nt_watch_entry_put(GString *out, const NtWatchEntry *entry);
void nt_watch_entry_put_identity(GString *out, const NtWatchEntry *entry);
/* Returns the identity's bytes. Bytes that are no entry set `in->failed`. */
NtSlice nt_watch_entry_take(NtCursor *in, NtWatchEntry *entry);

/* Gives patterns that together hold all of a serial, pattern or range, and little more. */
guint nt_watch_covers(const NtSelector *selector, NtSerial covers[NT_WATCH_COVERS_MAX]);
/* Refuses a selector that is too wide to watch. The message gives the cause alone. */
gboolean nt_watch_check_width(const NtSelector *selector, GError **error);

/* Whether the entry names another currency or value than the record does. */
gboolean nt_watch_entry_disagrees(const NtWatchEntry *entry, NtSlice currency, NtSlice value);
