/* A banknote's serial in the frozen one-byte alphabet of all stored formats:
 * ASCII digits, capitals, '*' and '?' (unread), and Cyrillic letters at their Windows-1251 codes.
 * Cyrillic keeps its case, which tells roubles apart. */
#pragma once

#include "lib/base/bytes.h"

enum {
    NT_SERIAL_MAX = 15,
    NT_SERIAL_TEXT_BYTES = 2 * NT_SERIAL_MAX + 1,
    NT_SERIAL_UNREAD = '?',
    /* A serial with more unread characters than this is kept in the journal alone. */
    NT_SERIAL_UNREAD_INDEXED_MAX = 3,
};

/* Unused characters are zero, so two serials compare with memcmp(). */
typedef struct {
    guint8 chars[NT_SERIAL_MAX];
    guint8 len;
} NtSerial;

/* Reads UTF-8 as people type it: any Latin case, spaces, hyphens, full-width forms, '_' for '?'.
 * The message gives the cause alone; the caller names the text and its place. */
gboolean nt_serial_parse(NtSlice text, NtSerial *serial, GError **error);

/* Writes terminated UTF-8 and returns its length. */
gsize nt_serial_format(const NtSerial *serial, char out[NT_SERIAL_TEXT_BYTES]);

gboolean nt_serial_char_valid(guint8 character);
guint nt_serial_unread(const NtSerial *serial);

static inline gboolean nt_serial_equal(const NtSerial *a, const NtSerial *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}
