/* A record: one sighting of a note, or one status event of a device, which has no serial.
 *
 * A record's identity is its own normalised fields and its ordinal. The offset, the time received,
 * the vendor bytes, the image and the fields marked in `supplied` are not part of it.
 * The numbers of these enums are stored: add to them, never reorder them. */
#pragma once

#include "lib/base/bytes.h"
#include "lib/note/serial.h"
#include "lib/note/timestamp.h"

typedef enum {
    NT_EVENT_COUNT,
    NT_EVENT_DEPOSIT,
    NT_EVENT_WITHDRAWAL,
    NT_EVENT_SORT,
    NT_EVENT_LOAD,
    NT_EVENT_UNLOAD,
    NT_EVENT_TRANSFER_IN,
    NT_EVENT_TRANSFER_OUT,
    NT_EVENT_STATUS,
    NT_EVENTS,
} NtEvent;

typedef enum {
    NT_VERDICT_NONE,
    NT_VERDICT_GENUINE,
    NT_VERDICT_SUSPECT,
    NT_VERDICT_COUNTERFEIT,
    NT_VERDICT_UNFIT,
    NT_VERDICT_UNRECOGNISED,
    NT_VERDICTS,
} NtVerdict;

/* What became of a note that did not complete its event. */
typedef enum {
    NT_OUTCOME_NONE,
    NT_OUTCOME_REJECTED,
    NT_OUTCOME_RETRACTED,
    NT_OUTCOMES,
} NtOutcome;

/* How a sighting relates to the serial that was asked for. Never stored. */
typedef enum {
    NT_MATCH_EXACT,
    NT_MATCH_POSSIBLE, /* its unread characters fit */
    NT_MATCH_NEAR,     /* one character differs */
    NT_MATCH_NONE,
    NT_MATCH_INVALID,
    NT_MATCHES,
} NtMatch;

typedef enum {
    NT_IMAGE_NONE,
    NT_IMAGE_FSN, /* FSN's block of 1,544 bytes */
    NT_IMAGE_JPEG,
    NT_IMAGE_PNG,
    NT_IMAGE_BMP,
    NT_IMAGE_FORMATS,
} NtImageFormat;

typedef enum {
    NT_TEXT_DEVICE,
    NT_TEXT_CURRENCY, /* in capitals */
    NT_TEXT_VALUE,    /* a decimal with no needless zeros: "100", "0.5" */
    NT_TEXT_EDITION,
    NT_TEXT_ID,
    NT_TEXT_TRANSACTION,
    NT_TEXT_BRANCH,
    NT_TEXT_OPERATOR,
    NT_TEXT_CONTAINER,
    NT_TEXT_ACCOUNT, /* "****" and at most four digits */
    NT_TEXT_AMOUNT,  /* what the whole transaction booked; a decimal */
    NT_TEXT_STATUS,  /* what a status event says */
    NT_TEXTS,
} NtText;

enum {
    NT_TEXT_BYTES_MAX = 255,
    NT_VENDOR_BYTES_MAX = 255,
    NT_IMAGE_BYTES_MAX = 128 * 1024,
    /* Bits of `supplied`: 1 << NT_TEXT_x for these texts, and one bit for the event. */
    NT_SUPPLIED_EVENT = 1 << NT_TEXTS,
    NT_SUPPLIABLE = NT_SUPPLIED_EVENT | 1 << NT_TEXT_TRANSACTION | 1 << NT_TEXT_BRANCH |
                    1 << NT_TEXT_OPERATOR | 1 << NT_TEXT_CONTAINER | 1 << NT_TEXT_ACCOUNT,
};

/* It owns nothing: whoever hands one over says how long its slices live. */
typedef struct {
    NtSerial serial;
    gint64 time_ms;     /* by the device's clock, or NT_TIME_UNKNOWN */
    gint64 received_ms; /* by the agent's clock; its block carries it, so readers leave it 0 */
    gint16 offset_minutes;
    guint8 event;        /* NtEvent */
    guint8 verdict;      /* NtVerdict */
    guint8 outcome;      /* NtOutcome */
    guint8 image_format; /* NtImageFormat */
    guint16 supplied;    /* fields that came from a file's name or folder, not from the record */
    guint32 ordinal;     /* how many identical records came before it in the same input */
    NtSlice text[NT_TEXTS];
    NtSlice vendor; /* the rest of a machine's record, kept so that it can be written again */
    NtSlice image;
} NtRecord;

/* Takes a record that lives until it returns. FALSE, with the error set, stops the caller. */
typedef gboolean (*NtRecordFunc)(const NtRecord *record, gpointer user_data, GError **error);

/* The names of input and output, by enum value, NULL-terminated. "None" is the empty text. */
extern const char *const nt_event_names[];
extern const char *const nt_verdict_names[];
extern const char *const nt_outcome_names[];
extern const char *const nt_match_names[];
extern const char *const nt_text_names[];

typedef struct {
    guint64 low, high;
} NtFingerprint;

/* A hash of the identity without the ordinal: equal for identical records. Never stored. */
NtFingerprint nt_record_fingerprint(const NtRecord *record);

/* Of two copies of one sighting, whether `copy` is the one to show: the fuller, then the earlier.
 */
gboolean nt_record_outranks(const NtRecord *copy, const NtRecord *other);

/* Makes the texts of `record` point to copies in `bytes`, and drops its vendor bytes and image. */
void nt_record_keep(NtRecord *record, GStringChunk *bytes);

/* The time to show: the device's, or the time received where that is unknown. */
static inline gint64 nt_record_time(const NtRecord *record)
{
    return record->time_ms == NT_TIME_UNKNOWN ? record->received_ms : record->time_ms;
}
