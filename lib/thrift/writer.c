#include "lib/thrift/writer.h"

enum {
    FRAME_BYTES_MAX = 2 * 1024 * 1024 /* HBase's gateway hangs up on more */
};

/* Writing to memory cannot fail, so no call below takes an error. */
struct NtThriftWriter {
    ThriftProtocol *protocol;
    const ThriftProtocolClass *calls;
    GString *bytes;
    const char *method;
    gboolean framed, compact, finished;
    gsize frame_start;
};

static void begin_frame(NtThriftWriter *out, gsize at)
{
    out->frame_start = at;
    g_string_insert_len(out->bytes, (gssize)at, "\0\0\0\0", NT_THRIFT_FRAME_HEAD_BYTES);
}

static void end_frame(NtThriftWriter *out, gsize at)
{
    nt_store_be((guint8 *)out->bytes->str + out->frame_start,
                at - out->frame_start - NT_THRIFT_FRAME_HEAD_BYTES, NT_THRIFT_FRAME_HEAD_BYTES);
}

/* A blocking Thrift server reads a message on into the next frame. */
static void end_last_frames(NtThriftWriter *out)
{
    while (out->bytes->len - out->frame_start > FRAME_BYTES_MAX) {
        gsize cut = out->frame_start + FRAME_BYTES_MAX;
        end_frame(out, cut);
        begin_frame(out, cut);
    }
    end_frame(out, out->bytes->len);
}

NtThriftWriter *nt_thrift_writer_new(NtThriftMode mode, const char *method, ThriftMessageType type,
                                     gint32 sequence)
{
    NtThriftWriter *out = g_new0(NtThriftWriter, 1);
    out->bytes = g_string_sized_new(1000);
    out->protocol = nt_transport_protocol_new(mode.compact, out->bytes);
    out->calls = THRIFT_PROTOCOL_GET_CLASS(out->protocol);
    out->method = method;
    out->framed = mode.framed;
    out->compact = mode.compact;
    if (out->framed)
        begin_frame(out, 0);
    out->calls->write_message_begin(out->protocol, method, type, sequence, NULL);
    nt_thrift_begin_struct(out, NT_THRIFT_ELEMENT);
    return out;
}

const char *nt_thrift_writer_method(const NtThriftWriter *out)
{
    return out->method;
}

NtSlice nt_thrift_writer_finish(NtThriftWriter *out)
{
    if (!out->finished) {
        out->finished = TRUE;
        nt_thrift_end_struct(out);
        if (out->framed)
            end_last_frames(out);
    }
    return nt_slice_of_buffer(out->bytes);
}

void nt_thrift_writer_free(NtThriftWriter *out)
{
    nt_thrift_writer_finish(out); /* the compact protocol leaks a struct left open */
    g_object_unref(out->protocol);
    g_string_free(out->bytes, TRUE);
    g_free(out);
}

static void put_field(NtThriftWriter *out, gint16 field, ThriftType type)
{
    if (field != NT_THRIFT_ELEMENT)
        out->calls->write_field_begin(out->protocol, "", type, field, NULL);
}

void nt_thrift_put_bool(NtThriftWriter *out, gint16 field, gboolean value)
{
    put_field(out, field, T_BOOL);
    out->calls->write_bool(out->protocol, value, NULL);
}

void nt_thrift_put_i32(NtThriftWriter *out, gint16 field, gint32 value)
{
    put_field(out, field, T_I32);
    out->calls->write_i32(out->protocol, value, NULL);
}

/* Most of a message is these, and the library checks its objects' types for each piece of one. */
void nt_thrift_put_binary(NtThriftWriter *out, gint16 field, NtSlice value)
{
    put_field(out, field, T_STRING);
    if (out->compact)
        nt_put_varint(out->bytes, value.len);
    else
        nt_put_be(out->bytes, value.len, 4);
    nt_put_slice(out->bytes, value);
}

void nt_thrift_put_text(NtThriftWriter *out, gint16 field, const char *text)
{
    nt_thrift_put_binary(out, field, nt_slice_of_text(text));
}

void nt_thrift_put_binary_across_frames(NtThriftWriter *out, gint16 field, NtSlice value)
{
    nt_thrift_put_binary(out, field, value);
    if (out->framed) {
        gsize cut = out->bytes->len - value.len;
        end_frame(out, cut);
        begin_frame(out, cut);
    }
}

void nt_thrift_put_list(NtThriftWriter *out, gint16 field, ThriftType element, gsize count)
{
    put_field(out, field, T_LIST);
    out->calls->write_list_begin(out->protocol, element, (guint32)count, NULL);
}

void nt_thrift_begin_struct(NtThriftWriter *out, gint16 field)
{
    put_field(out, field, T_STRUCT);
    out->calls->write_struct_begin(out->protocol, "", NULL);
}

void nt_thrift_end_struct(NtThriftWriter *out)
{
    out->calls->write_field_stop(out->protocol, NULL);
    out->calls->write_struct_end(out->protocol, NULL);
}
