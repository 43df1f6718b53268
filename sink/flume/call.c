#include "sink/flume/call.h"

#include "lib/base/error.h"
#include "lib/thrift/reader.h"
#include "lib/thrift/writer.h"

enum {
    COMPACT_FIRST_BYTE = 0x82,
    ARGUMENT = 1,
    EVENT_BODY = 2,
    STATUS_OK = 0,
    STATUS_FAILED = 1,
};

static const char *method_name(gboolean batch)
{
    return batch ? "appendBatch" : "append";
}

static gboolean take_events(NtThriftReader *in, NtFlumeCall *call, GError **error)
{
    guint32 left = call->batch ? nt_thrift_enter_list(in, T_STRUCT) : 1;
    if (left > NT_FLUME_EVENTS_MAX - call->bodies->len)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "the batch has over %d events",
                       NT_FLUME_EVENTS_MAX);
    while (nt_thrift_next_element(in, &left)) {
        NtSlice body = nt_thrift_resolve(in, nt_thrift_take_member(in, EVENT_BODY));
        g_array_append_val(call->bodies, body);
    }
    return TRUE;
}

static gboolean take_call(NtThriftReader *in, NtFlumeCall *call, GError **error)
{
    NtThriftHead head = nt_thrift_take_head(in);
    if (!nt_thrift_reader_check(in, error))
        return FALSE;
    NtSlice method = nt_thrift_resolve(in, head.method);
    call->sequence = head.sequence;
    call->batch = nt_slice_equal(method, nt_slice_of_text(method_name(TRUE)));
    if (head.type != T_CALL || !nt_slice_equal(method, nt_slice_of_text(method_name(call->batch))))
        return nt_fail(error, NT_ERROR_INVALID, "the message is no call of append or appendBatch");

    gboolean has_argument = FALSE;
    nt_thrift_enter_struct(in);
    while (nt_thrift_next_field_of(in, ARGUMENT, call->batch ? T_LIST : T_STRUCT)) {
        if (!take_events(in, call, error))
            return FALSE;
        has_argument = TRUE;
    }
    /* An OK must never cover events that we could not find. */
    return nt_thrift_reader_check(in, error) &&
           (has_argument || nt_fail(error, NT_ERROR_INVALID, "the call has no events argument"));
}

NtFlumeCall *nt_flume_call_decode(NtSlice frame, GError **error)
{
    g_autoptr(NtFlumeCall) call = g_new0(NtFlumeCall, 1);
    call->compact = frame.len && frame.data[0] == COMPACT_FIRST_BYTE;
    call->bodies = g_array_new(FALSE, FALSE, sizeof(NtSlice));
    g_autoptr(NtThriftReader) in = nt_thrift_reader_new(frame, call->compact);
    return take_call(in, call, error) ? g_steal_pointer(&call) : NULL;
}

void nt_flume_call_free(NtFlumeCall *call)
{
    g_array_unref(call->bodies);
    g_free(call);
}

GBytes *nt_flume_call_reply(const NtFlumeCall *call, gboolean delivered)
{
    NtThriftMode mode = {.framed = TRUE, .compact = call->compact};
    g_autoptr(NtThriftWriter) out =
        nt_thrift_writer_new(mode, method_name(call->batch), T_REPLY, call->sequence);
    nt_thrift_put_i32(out, 0, delivered ? STATUS_OK : STATUS_FAILED);
    NtSlice reply = nt_thrift_writer_finish(out);
    return g_bytes_new(reply.data, reply.len);
}
