/* What the serials of each currency look like. A serial that breaks the rules is likely a misread
 * or a forgery: it is flagged, never refused. */
#pragma once

#include "lib/note/serial.h"

/* What is wrong with the serial, or NULL if nothing is or the currency's rules are not known. */
const char *nt_serial_flaw(const NtSerial *serial, NtSlice currency);
