#include "lib/table/row_key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static gboolean is_digit(guint8 character)
{
    return character >= '0' && character <= '9';
}

/* Its own inverse. */
static void reverse_head(guint8 *out, const guint8 *in, guint len, guint tail)
{
    guint head = len - tail;
    for (guint i = 0; i < len; i++)
        out[i] = i < head ? in[head - 1 - i] : in[i];
}

NtNoteRow nt_note_row(NtKeyScheme scheme, const NtSerial *serial)
{
    NtNoteRow row = {0};
    if (scheme == NT_KEYS_SALTED) {
        row.bytes[0] = (guint8)(XXH3_64bits(serial->chars, MIN(serial->len, NT_SERIAL_MAX)) >> 56);
        memcpy(row.bytes + 1, serial->chars, NT_SERIAL_MAX);
        return row;
    }
    guint tail = 0;
    while (tail < serial->len && !is_digit(serial->chars[serial->len - 1 - tail]))
        tail++;
    reverse_head(row.bytes, serial->chars, serial->len, tail);
    row.bytes[NT_SERIAL_MAX] = (guint8)tail;
    return row;
}

NtSerial nt_note_row_serial(NtKeyScheme scheme, const guint8 *row)
{
    const guint8 *chars = scheme == NT_KEYS_SALTED ? row + 1 : row;
    NtSerial serial = {.len = (guint8)strnlen((const char *)chars, NT_SERIAL_MAX)};
    if (scheme == NT_KEYS_SALTED)
        memcpy(serial.chars, chars, NT_SERIAL_MAX);
    else
        reverse_head(serial.chars, chars, serial.len, MIN(row[NT_SERIAL_MAX], serial.len));
    return serial;
}

NtFamily nt_serial_family(const NtSerial *serial)
{
    guint unread = nt_serial_unread(serial);
    if (unread == serial->len || unread > NT_SERIAL_UNREAD_INDEXED_MAX)
        return NT_FAMILY_JOURNAL;
    return unread ? NT_FAMILY_PARTIAL : NT_FAMILY_NOTES;
}

int nt_note_row_compare(const void *a, const void *b)
{
    return memcmp(a, b, NT_NOTE_ROW_BYTES);
}

gboolean nt_note_rows_may_have(NtKeyScheme scheme, const NtRowAlphabet *alphabet, guint at,
                               guint8 character)
{
    if (scheme == NT_KEYS_SALTED)
        return nt_alphabet_has(alphabet, at + 1, character);
    for (guint place = 0; place < NT_SERIAL_MAX; place++)
        if (nt_alphabet_has(alphabet, place, character))
            return TRUE;
    return FALSE;
}
