/* What agents call. They sign what they send, and need no login. */
#include "lib/base/priority.h"
#include "lib/base/program.h"
#include "lib/table/agent_state.h"
#include "lib/table/receipts.h"
#include "lib/watch/download.h"
#include "sink/access/agents.h"
#include "sink/api/routes.h"
#include "sink/intake/intake.h"
#include "sink/watch/watch.h"

/* As from Flume's HTTP source, 200 says only that the event is durable. The receipt says more. */
static gboolean answer_blocks(NtCall *call, GError **error)
{
    nt_thread_give_way();
    return nt_intake_posted(call->sink->intake, nt_slice_of_buffer(call->body), call->address,
                            error);
}

/* The entry of the agent that signed the request. */
static json_t *open_signed(NtCall *call, NtEnvelopeKind kind, NtEnvelope *envelope, GError **error)
{
    if (!nt_envelope_open(nt_slice_of_buffer(call->body), kind, envelope, error))
        return NULL;
    return nt_agent_of_envelope(call->sink->directory, envelope, error);
}

/* An agent vouches only for the devices that it may report for. */
static void drop_foreign_devices(GArray *devices, const json_t *agent)
{
    for (guint i = devices->len; i-- > 0;)
        if (!nt_agent_may_report(
                agent, nt_slice_of_text(g_array_index(devices, NtDeviceProgress, i).device)))
            g_array_remove_index_fast(devices, i);
}

static gboolean answer_signed(NtCall *call, NtEnvelope request, NtEnvelopeKind kind,
                              GBytes *content)
{
    request.kind = kind;
    request.content = nt_slice_of_bytes(content);
    g_autoptr(GBytes) sealed = nt_envelope_seal(&request, &call->sink->config->key);
    call->content_type = "application/octet-stream";
    nt_put_slice(call->answer, nt_slice_of_bytes(sealed));
    return TRUE;
}

static gboolean answer_receipts(NtCall *call, GError **error)
{
    NtEnvelope envelope;
    g_autoptr(json_t) agent = open_signed(call, NT_ENVELOPE_REPORT, &envelope, error);
    if (!agent)
        return FALSE;
    g_autoptr(NtReport) report = nt_report_decode(envelope.content, error);
    g_autoptr(NtWatchSnapshot) watched = report ? nt_watch_get(call->sink->watch, error) : NULL;
    if (!watched)
        return FALSE;

    g_autoptr(NtReceipt) receipt = nt_receipt_new();
    receipt->report_digest = envelope.digest;
    receipt->watch_edition = watched->edition;
    receipt->sink_ms = nt_now_ms();
    NtStore *store = call->sink->tables->store;
    drop_foreign_devices(report->heartbeat.devices, agent);
    if (report->has_heartbeat &&
        !nt_agent_state_update(store, envelope.agent, &envelope.stream, &report->heartbeat,
                               receipt->sink_ms, error))
        return FALSE;
    if (!nt_receipts_read(store, envelope.agent, &envelope.stream, report->from, receipt, error))
        return FALSE;

    g_autoptr(GBytes) content = nt_receipt_encode(receipt);
    return answer_signed(call, envelope, NT_ENVELOPE_RECEIPT, content);
}

static gboolean answer_watched(NtCall *call, GError **error)
{
    NtEnvelope envelope;
    guint64 offset;
    g_autoptr(json_t) agent = open_signed(call, NT_ENVELOPE_WATCH_REQUEST, &envelope, error);
    if (!agent || !nt_watch_request_decode(envelope.content, &offset, error))
        return FALSE;
    g_autoptr(NtWatchSnapshot) watched = nt_watch_get(call->sink->watch, error);
    if (!watched)
        return FALSE;
    NtCursor index = nt_cursor(nt_slice_of_bytes(watched->bytes));
    NtWatchPageHead head = {envelope.digest, watched->edition, index.left};
    nt_take(&index, offset);
    g_autoptr(GBytes) content =
        nt_watch_page_encode(&head, nt_take(&index, MIN(index.left, NT_WATCH_PAGE_BYTES)));
    return answer_signed(call, envelope, NT_ENVELOPE_WATCH_PAGE, content);
}

const NtRoute nt_delivery_routes[] = {
    {"POST", "/v1/blocks", NT_ROLE_NOBODY, answer_blocks, "agent", NT_ENVELOPE_BYTES_MAX},
    {"POST", "/v1/receipts", NT_ROLE_NOBODY, answer_receipts, "agent", NT_ENVELOPE_BYTES_MAX},
    {"POST", "/v1/watched", NT_ROLE_NOBODY, answer_watched, "agent", NT_ENVELOPE_BYTES_MAX},
    {0},
};
