/* Compares captures with a disputed note, and writes them down as evidence. */
#pragma once

#include "lib/dispute/withdrawal.h"
#include "lib/write/rows.h"

typedef struct {
    NtTables *tables;
    const NtAtlas *atlas;
    GTimeZone *zone;
    NtSerial serial;         /* fully read */
    NtSlice currency, value; /* empty if not given */
    gsize image_bytes;       /* of the evidence so far */
} NtDisputed;

/* NT_MATCH_POSSIBLE: the characters that were read fit. NT_MATCH_NEAR: one or two are wrong, extra
 * or missing. A wholly unread serial matches nothing. */
NtMatch nt_disputed_match(const NtDisputed *note, const NtSerial *capture);
/* Whether the record's currency or value marks a different note. */
gboolean nt_disputed_differs(const NtDisputed *note, const NtRecord *record);

/* Appends the entry to `list` as a sighting with "received" and, as a data: URL, "image". */
gboolean nt_disputed_exhibit(NtDisputed *note, const NtEntry *entry, json_t *list, GError **error);

extern const char *const nt_withdrawal_columns[];
void nt_rows_withdrawal(NtRows *rows, const NtWithdrawal *withdrawal, gboolean is_certain);
/* The same row as a new object. */
json_t *nt_withdrawal_json(const NtWithdrawal *withdrawal, gboolean is_certain);
/* An instant as a new string. */
json_t *nt_time_json(GTimeZone *zone, gint64 time_ms);
