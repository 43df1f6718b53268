/* An agent's report, and the receipt that answers it.
 *
 * A report asks which blocks of one stream the store holds, and may carry a heartbeat. It goes
 * straight to a sink, so it arrives while Flume is full or down. A receipt names the digest of
 * the report that it answers, and every report is unique, so no old receipt can be played again. */
#pragma once

#include "lib/block/envelope.h"

enum {
    NT_RECEIPT_NUMBERS_MAX = 4096,
    NT_HEARTBEAT_DEVICES_MAX = 4096,
};

typedef struct {
    char *device;
    gint64 complete_through_ms;
} NtDeviceProgress;

typedef struct {
    /* `sink_ms` of a receipt got in the last minutes, which proves that this is no replay. The sink
     * ignores a heartbeat unless this is later than in the one before. */
    gint64 echo_ms;
    gint64 clock_ms; /* the agent's wall clock */
    guint64 highest; /* the highest number given out in the stream */
    guint64 backlog_blocks, backlog_records;
    guint64 files_refused; /* files in the inbox that could not be read whole */
    /* All that these devices captured through their times lies in blocks up to this number, or in
     * earlier streams, and the agent holds a receipt for each of those blocks. */
    guint64 covered_number;
    GArray *devices; /* NtDeviceProgress; the array frees the names */
} NtHeartbeat;

typedef struct {
    guint64 from; /* the lowest block number asked about */
    gboolean has_heartbeat;
    NtHeartbeat heartbeat;
} NtReport;

typedef struct {
    guint64 number;
    NtDigest digest;
    char *set_aside_reason; /* NULL if the block is stored. Otherwise this confirms nothing */
} NtReceiptEntry;

typedef struct {
    NtDigest report_digest; /* of the report's content */
    gint64 sink_ms;
    gint64 watch_edition; /* of the watchlists; 0 while there is none */
    /* NtReceiptEntry by rising number, from the report's `from` on; the array frees the reasons.
     * A number that a restored agent used twice has an entry for each digest. */
    GArray *entries;
    gboolean more; /* numbers past the last entry were left out */
} NtReceipt;

/* The encoders give an envelope's content. The decoders take untrusted bytes. */

NtReport *nt_report_new(void);
void nt_report_free(NtReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtReport, nt_report_free)
GBytes *nt_report_encode(const NtReport *report);
NtReport *nt_report_decode(NtSlice content, GError **error);

NtReceipt *nt_receipt_new(void);
void nt_receipt_free(NtReceipt *receipt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtReceipt, nt_receipt_free)
GBytes *nt_receipt_encode(const NtReceipt *receipt);
NtReceipt *nt_receipt_decode(NtSlice content, GError **error);
