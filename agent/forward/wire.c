#include "agent/forward/wire.h"

#include "lib/base/error.h"

enum {
    HTTP_FORBIDDEN = 403
};

static void post(NtWire *wire, guint url, const char *path, NtEnvelope *envelope, gpointer tag)
{
    const char *base = wire->settings->urls[url];
    g_autofree char *target = g_strconcat(base, g_str_has_suffix(base, "/") ? "" : "/", path, NULL);
    g_strlcpy(envelope->agent, wire->settings->name, sizeof envelope->agent);
    g_autoptr(GBytes) sealed = nt_envelope_seal(envelope, wire->key);
    nt_http_start(wire->http, target, "application/octet-stream", sealed, tag);
}

void nt_wire_post_block(NtWire *wire, guint url, NtEnvelope *envelope, gpointer tag)
{
    g_autofree char *path = g_strconcat("v1/blocks?agent=", wire->settings->name, NULL);
    envelope->kind = NT_ENVELOPE_BLOCK;
    post(wire, url, path, envelope, tag);
}

NtDigest nt_wire_post_report(NtWire *wire, guint url, const NtStreamId *stream,
                             const NtReport *report, gpointer tag)
{
    g_autoptr(GBytes) content = nt_report_encode(report);
    NtEnvelope envelope = {
        .kind = NT_ENVELOPE_REPORT, .stream = *stream, .content = nt_slice_of_bytes(content)};
    post(wire, url, "v1/receipts", &envelope, tag);
    return nt_digest(envelope.content);
}

void nt_wire_post_watch_request(NtWire *wire, guint url, NtSlice content)
{
    NtEnvelope envelope = {.kind = NT_ENVELOPE_WATCH_REQUEST, .content = content};
    post(wire, url, "v1/watched", &envelope, NULL);
}

gboolean nt_wire_open(const NtWire *wire, const NtReply *reply, NtEnvelopeKind kind,
                      NtEnvelope *envelope, GError **error)
{
    const char *what = kind == NT_ENVELOPE_RECEIPT ? "receipt" : "watchlist";
    g_autoptr(GError) cause = NULL;
    if (!nt_reply_check(reply, &cause))
        return nt_fail(error,
                       reply->status == HTTP_FORBIDDEN ? NT_ERROR_DENIED : NT_ERROR_UNAVAILABLE,
                       "%s", cause->message);
    if (!nt_envelope_open(nt_slice_of_buffer(reply->body), kind, envelope, &cause))
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the answer is no %s: %s", what,
                       cause->message);
    return nt_envelope_signed_by(envelope, &wire->settings->sink_public_key) ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "the %s is not signed with sink_public_key", what);
}

NtReceipt *nt_wire_receipt(const NtWire *wire, const NtReply *reply, const NtDigest *report_digest,
                           GError **error)
{
    NtEnvelope envelope;
    if (!nt_wire_open(wire, reply, NT_ENVELOPE_RECEIPT, &envelope, error))
        return NULL;
    g_autoptr(NtReceipt) receipt = nt_receipt_decode(envelope.content, error);
    if (receipt && memcmp(&receipt->report_digest, report_digest, sizeof *report_digest) != 0) {
        g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "the receipt answers another report");
        return NULL;
    }
    return g_steal_pointer(&receipt);
}
