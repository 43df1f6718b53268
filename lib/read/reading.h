/* One run of nt_read_captures(): what the reader of each format gets, and how it reports. */
#pragma once

#include "lib/read/captures.h"
#include "lib/read/input.h"
#include "lib/read/ordinals.h"

typedef struct {
    NtInput *input;
    const NtReadOptions *options;
    const NtReadHandlers *handlers;
    NtReadSummary *summary;
    NtOrdinals *ordinals;
    guint64 taken;
} NtReading;

/* Takes a normal record. FALSE stops the reading. */
gboolean nt_reading_take(NtReading *reading, NtRecord *record, GError **error);
/* Reports "PLACE: CAUSE" under the input's name. */
void nt_reading_problem(NtReading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The formats. Each reads to the end of the input, and fails to refuse it. */
gboolean nt_fsn_ahead(NtInput *input);
gboolean nt_read_fsn(NtReading *reading, GError **error);
gboolean nt_read_capture_table(NtReading *reading, GError **error);
gboolean nt_read_capture_json(NtReading *reading, GError **error);
