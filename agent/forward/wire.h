/* The requests that an agent makes, and the checks on a receipt. */
#pragma once

#include "agent/settings.h"
#include "lib/block/receipt.h"
#include "lib/http/client.h"

typedef struct {
    const NtAgentSettings *settings;
    const NtSigningKey *key;
    NtHttp *http;
} NtWire;

/* `url` counts into the settings' URLs. The envelope needs its stream, number and content. */
void nt_wire_post_block(NtWire *wire, guint url, NtEnvelope *envelope, gpointer tag);
/* Returns the digest that the receipt must name. */
NtDigest nt_wire_post_report(NtWire *wire, guint url, const NtStreamId *stream,
                             const NtReport *report, gpointer tag);
void nt_wire_post_watch_request(NtWire *wire, guint url, NtSlice content);
/* Opens the reply's envelope, and checks that the sink signed it. */
gboolean nt_wire_open(const NtWire *wire, const NtReply *reply, NtEnvelopeKind kind,
                      NtEnvelope *envelope, GError **error);
/* The receipt, if the sink signed it in answer to that report. NT_ERROR_DENIED means that the sink
 * does not accept this agent. */
NtReceipt *nt_wire_receipt(const NtWire *wire, const NtReply *reply, const NtDigest *report_digest,
                           GError **error);
