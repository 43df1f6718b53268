/* One run of nt_read_captures(): what the reader of each format gets, and how it reports. */
#pragma once

#include "lib/read/captures.h"
#include "lib/read/names/context.h"
#include "lib/read/ordinals/ordinals.h"
#include "lib/read/sheet/zip.h"
#include "lib/read/text/input.h"

typedef struct {
    NtInput *input;
    const NtReadOptions *options;
    const NtReadHandlers *handlers;
    NtReadSummary *summary;
    NtOrdinals *ordinals;
    guint64 taken;
    const char *path; /* unmasked, for patterns alone; messages use the input's name */
    NtContext context;
    NtZip *archive;   /* of which the input is a member, or NULL */
    gboolean stopped; /* by the handler */
} NtReading;

/* Takes a normal record, and adds its context. An event that is only the default is marked with
 * NT_SUPPLIED_EVENT. FALSE stops the reading. */
gboolean nt_reading_take(NtReading *reading, NtRecord *record, GError **error);
/* Reports "PLACE: CAUSE" under the input's name. */
void nt_reading_problem(NtReading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Reports a message that already names the input. */
void nt_reading_report(NtReading *reading, const char *message);

/* Reads a member of `zip` as an input of its own. `around` yields to the member's name. */
gboolean nt_read_member(NtReading *outer, NtZip *zip, FILE *file, const char *name,
                        const NtContext *around, GError **error);

/* The formats. Each reads to the end of the input, and fails to refuse it. */
gboolean nt_fsn_ahead(NtInput *input);
gboolean nt_read_fsn(NtReading *reading, GError **error);
gboolean nt_read_capture_table(NtReading *reading, GError **error);
gboolean nt_read_capture_json(NtReading *reading, GError **error);
gboolean nt_read_archive(NtReading *reading, NtZip *zip, GError **error);
gboolean nt_item_list_ahead(NtInput *input);
gboolean nt_read_item_lists(NtReading *reading, GError **error);
gboolean nt_snr_info_ahead(NtInput *input);
gboolean nt_read_snr_info(NtReading *reading, GError **error);
