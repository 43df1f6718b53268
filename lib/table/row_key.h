/* The row of a serial in the notes and partial tables. Both schemes are frozen.
 *
 *   salted    a hash byte of the serial | the serial, padded with zeros to 15 bytes
 *   reversed  from the last digit backwards | what follows the last digit | zeros | its length */
#pragma once

#include "lib/note/serial.h"
#include "lib/store/store.h"

typedef struct {
    guint8 bytes[NT_NOTE_ROW_BYTES];
} NtNoteRow;

NtNoteRow nt_note_row(NtKeyScheme scheme, const NtSerial *serial);
NtSerial nt_note_row_serial(NtKeyScheme scheme, const guint8 *row);

/* The family that holds a serial's sightings, or NT_FAMILY_JOURNAL if no other does. */
NtFamily nt_serial_family(const NtSerial *serial);

/* Orders anything that begins with an NtNoteRow, for sorting and searching. */
int nt_note_row_compare(const void *a, const void *b);

/* Whether a row of this alphabet may be that of a serial with `character` at `at`. */
gboolean nt_note_rows_may_have(NtKeyScheme scheme, const NtRowAlphabet *alphabet, guint at,
                               guint8 character);
