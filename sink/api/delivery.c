/* What agents call. They sign what they send, and need no login. */
#include "lib/base/program.h"
#include "lib/table/agent_state.h"
#include "lib/table/receipts.h"
#include "sink/access/agents.h"
#include "sink/api/routes.h"
#include "sink/intake.h"

/* As from Flume's HTTP source, 200 says only that the event is durable. The receipt says more. */
static gboolean answer_blocks(NtCall *call, GError **error)
{
    NtSlice event = nt_slice_of_buffer(call->body);
    return nt_intake_events(call->sink->intake, &event, 1, NULL, error);
}

static gboolean answer_receipts(NtCall *call, GError **error)
{
    NtEnvelope envelope;
    if (!nt_envelope_open(nt_slice_of_buffer(call->body), NT_ENVELOPE_REPORT, &envelope, error))
        return FALSE;
    g_autoptr(json_t) agent = nt_agent_of_envelope(call->sink->directory, &envelope, error);
    g_autoptr(NtReport) report = agent ? nt_report_decode(envelope.content, error) : NULL;
    if (!report)
        return FALSE;

    g_autoptr(NtReceipt) receipt = nt_receipt_new();
    receipt->report_digest = envelope.digest;
    receipt->sink_ms = nt_now_ms();
    NtStore *store = call->sink->tables->store;
    if (report->has_heartbeat &&
        !nt_agent_state_update(store, envelope.agent, &envelope.stream, &report->heartbeat,
                               receipt->sink_ms, error))
        return FALSE;
    if (!nt_receipts_read(store, envelope.agent, &envelope.stream, report->from, receipt, error))
        return FALSE;

    g_autoptr(GBytes) content = nt_receipt_encode(receipt);
    envelope.kind = NT_ENVELOPE_RECEIPT;
    envelope.content = nt_slice_of_bytes(content);
    g_autoptr(GBytes) sealed = nt_envelope_seal(&envelope, &call->sink->config->key);
    call->content_type = "application/octet-stream";
    nt_put_slice(call->answer, nt_slice_of_bytes(sealed));
    return TRUE;
}

const NtRoute nt_delivery_routes[] = {
    {"POST", "/v1/blocks", NT_ROLE_NOBODY, answer_blocks, "agent", NT_ENVELOPE_BYTES_MAX},
    {"POST", "/v1/receipts", NT_ROLE_NOBODY, answer_receipts, "agent", NT_ENVELOPE_BYTES_MAX},
    {0},
};
