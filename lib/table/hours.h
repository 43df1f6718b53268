/* Reads the journal as records, one device's hour at a time, with the copies folded into one. */
#pragma once

#include "lib/table/journal.h"
#include "lib/table/tables.h"

typedef struct {
    /* It has the earliest time received of any copy, and its image's format but not the image. */
    NtRecord record;
    /* Where the copy with the image and the vendor bytes is. */
    NtJournalRow chunk;
    guint32 index;
} NtEntry;

/* Takes an hour's NtEntry, newest first and otherwise in the order in which they were read. It may
 * change them, and they live until it returns. FALSE ends the read, as a fault if it set `error`.
 */
typedef gboolean (*NtHourFunc)(GArray *entries, gint32 hour, gpointer user_data, GError **error);

/* Gives the hours of the device that reported as `id`, from `last_hour` back to `first_hour`, in
 * one scan. NT_HOUR_UNKNOWN is the lowest hour. A device that was never seen has none. */
gboolean nt_hours_read(NtTables *tables, NtSlice id, gint32 first_hour, gint32 last_hour,
                       NtHourFunc found, gpointer user_data, GError **error);

/* The same for the rows that start with `place`, NT_JOURNAL_PLACE_BYTES long. */
gboolean nt_hours_read_place(NtTables *tables, const guint8 *place, NtHourFunc found,
                             gpointer user_data, GError **error);

/* Gives the entries of a transaction or a container, by hour from the latest back. */
gboolean nt_hours_read_indexed(NtTables *tables, NtText field, NtSlice text, NtHourFunc found,
                               gpointer user_data, GError **error);
/* The same for the hours from `last_hour` back to `first_hour`. */
gboolean nt_hours_read_indexed_between(NtTables *tables, NtText field, NtSlice text,
                                       gint32 first_hour, gint32 last_hour, NtHourFunc found,
                                       gpointer user_data, GError **error);

/* Puts NtEntry newest first, and otherwise keeps their order. */
void nt_entries_sort(GArray *entries);

/* Fetches records as their devices reported them, with vendor bytes and image. It keeps the last
 * chunk, so neighbours are cheap. */
typedef struct NtOriginals NtOriginals;

NtOriginals *nt_originals_new(NtTables *tables);
void nt_originals_free(NtOriginals *originals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtOriginals, nt_originals_free)

/* The record lives until the next call. It fails with NT_ERROR_NOT_FOUND if there is none. */
const NtRecord *nt_originals_read(NtOriginals *originals, const NtJournalRow *chunk, guint32 index,
                                  GError **error);

/* Sets `image` and `format` to those of a chunk's record. It fails with NT_ERROR_NOT_FOUND if there
 * is no such image. */
gboolean nt_entry_read_image(NtTables *tables, const NtJournalRow *chunk, guint32 index,
                             GString *image, NtImageFormat *format, GError **error);
