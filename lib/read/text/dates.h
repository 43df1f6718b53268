/* Reads a date and time of day as people and programs spell them, and never guesses. */
#pragma once

#include "lib/base/bytes.h"
#include "lib/read/text/clock.h"

/* `clock` places a time that has no offset. The message gives the cause alone. */
gboolean nt_date_parse(NtSlice text, NtClock *clock, gint64 *time_ms, int *offset_minutes,
                       GError **error);
