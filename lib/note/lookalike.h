/* The other ways in which a machine may have read a serial. */
#pragma once

#include "lib/note/serial.h"

/* Appends to `serials` each copy of `serial` with one to three characters unread. */
void nt_serial_add_maskings(const NtSerial *serial, GArray *serials);

/* Appends to `serials` each other way to case its first four Cyrillic letters. Case tells roubles
 * apart, but people seldom type it with care. */
void nt_serial_add_other_cases(const NtSerial *serial, GArray *serials);

/* Appends to `serials` each serial that differs from `serial` in one character, by more than case.
 */
void nt_serial_add_neighbours(const NtSerial *serial, GArray *serials);

/* Whether the two differ only in characters that readers are known to confuse. */
gboolean nt_serial_likely_misread(const NtSerial *serial, const NtSerial *read);
