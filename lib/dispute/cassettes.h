/* For a machine with no reader: whether a note was in the cassettes that it held. */
#pragma once

#include "lib/dispute/comparison.h"

/* A new {answer, text, loads, notes, matches} for the loads that the device held at any time in the
 * period. A load holds its own notes and those last put in its container, until that container, or
 * the machine as a whole, is unloaded. */
json_t *nt_cassettes_check(NtDisputed *note, const char *device, gint64 from_ms, gint64 to_ms,
                           GError **error);
