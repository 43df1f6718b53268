#include "lib/thrift/reader.h"

#include "lib/base/error.h"

struct NtThriftReader {
    ThriftProtocol *protocol;
    const ThriftProtocolClass *calls;
    NtTransport *transport;
    gboolean compact;
    guint open_structs;
    GError *error;
};

static void refuse(NtThriftReader *in, NtErrorCode code, const char *cause)
{
    if (!in->error)
        g_set_error(&in->error, NT_ERROR, code, "the Thrift message %s", cause);
}

/* Calls one of the protocol's readers, unless one has failed. Some fail with no error set. */
#define READ(in, method, ...)                                                                      \
    do {                                                                                           \
        if (!(in)->error && (in)->calls->method((in)->protocol, __VA_ARGS__, &(in)->error) < 0)    \
            refuse(in, NT_ERROR_INVALID, "is malformed");                                          \
    } while (0)

static NtThriftReader *reader_new(gboolean compact, GString *buffer)
{
    NtThriftReader *in = g_new0(NtThriftReader, 1);
    in->protocol = nt_transport_protocol_new(compact, buffer);
    in->calls = THRIFT_PROTOCOL_GET_CLASS(in->protocol);
    in->transport = nt_transport_of(in->protocol);
    in->compact = compact;
    return in;
}

NtThriftReader *nt_thrift_reader_new(NtSlice message, gboolean compact)
{
    NtThriftReader *in = reader_new(compact, NULL);
    in->transport->input = message;
    return in;
}

static NtThriftSpan take_bytes(NtThriftReader *in, guint32 len)
{
    if (in->error || !nt_transport_pass(in->transport, len, &in->error))
        return (NtThriftSpan){0, 0};
    return (NtThriftSpan){(guint32)(in->transport->offset - len), len};
}

static guint32 take_big_endian(NtThriftReader *in, guint32 width)
{
    NtSlice bytes = nt_thrift_resolve(in, take_bytes(in, width));
    return (guint32)nt_load_be(bytes.data, (guint)bytes.len);
}

NtThriftReader *nt_thrift_reader_new_for_socket(int fd, gboolean framed, gboolean compact,
                                                gsize limit, gint64 deadline)
{
    NtThriftReader *in = reader_new(compact, g_string_new(NULL));
    in->transport->fd = fd;
    in->transport->limit = limit;
    in->transport->deadline = deadline;
    if (framed) {
        take_bytes(in, take_big_endian(in, NT_THRIFT_FRAME_HEAD_BYTES));
        in->transport->offset = NT_THRIFT_FRAME_HEAD_BYTES;
        in->transport->fd = -1;
    }
    return in;
}

static void leave_struct(NtThriftReader *in)
{
    in->calls->read_struct_end(in->protocol, NULL);
    in->open_structs--;
}

void nt_thrift_reader_free(NtThriftReader *in)
{
    while (in->open_structs) /* the compact protocol would leak them */
        leave_struct(in);
    if (in->transport->buffer)
        g_string_free(in->transport->buffer, TRUE);
    g_object_unref(in->protocol);
    g_clear_error(&in->error);
    g_free(in);
}

gboolean nt_thrift_reader_check(const NtThriftReader *in, GError **error)
{
    if (!in->error)
        return TRUE;
    int code = in->error->domain == NT_ERROR ? in->error->code : NT_ERROR_INVALID;
    return nt_fail(error, code, "%s", in->error->message);
}

NtSlice nt_thrift_resolve(const NtThriftReader *in, NtThriftSpan span)
{
    return nt_slice(span.len ? in->transport->input.data + span.at : NULL, span.len);
}

gboolean nt_thrift_take_bool(NtThriftReader *in)
{
    gboolean value = FALSE;
    READ(in, read_bool, &value);
    return value;
}

gint32 nt_thrift_take_i32(NtThriftReader *in)
{
    gint32 value = 0;
    READ(in, read_i32, &value);
    return value;
}

/* Most of a reply is varints, of which the library makes a call for each byte. FALSE leaves it one
 * that is malformed or has not all arrived. */
static gboolean take_whole_varint(NtThriftReader *in, guint64 *value)
{
    NtTransport *transport = in->transport;
    if (!in->compact || in->error || transport->offset == transport->input.len)
        return FALSE;
    NtCursor rest = nt_cursor(nt_slice(transport->input.data + transport->offset,
                                       transport->input.len - transport->offset));
    *value = nt_take_varint(&rest);
    if (!rest.failed)
        transport->offset = transport->input.len - rest.left;
    return !rest.failed;
}

/* The compact protocol zigzags its integers, but not its lengths and sequence numbers. */
static guint32 take_unsigned(NtThriftReader *in)
{
    guint64 whole = 0;
    if (take_whole_varint(in, &whole))
        return (guint32)whole;
    gint32 value = nt_thrift_take_i32(in);
    return in->compact ? (guint32)nt_zigzag(value) : (guint32)value;
}

NtThriftSpan nt_thrift_take_binary(NtThriftReader *in)
{
    return take_bytes(in, take_unsigned(in));
}

/* The library's own version allocates whatever length the name declares. */
NtThriftHead nt_thrift_take_head(NtThriftReader *in)
{
    NtThriftHead head = {0};
    guint32 mark = take_big_endian(in, 2);
    if (in->compact ? (mark & 0xFF1F) != 0x8201 : mark != 0x8001)
        refuse(in, NT_ERROR_INVALID,
               in->compact ? "is not in the compact protocol" : "is not in the binary protocol");
    if (in->compact) {
        head.type = (ThriftMessageType)(mark >> 5 & 7);
        head.sequence = (gint32)take_unsigned(in);
        head.method = nt_thrift_take_binary(in);
    } else {
        head.type = (ThriftMessageType)(take_big_endian(in, 2) & 7);
        head.method = nt_thrift_take_binary(in);
        head.sequence = nt_thrift_take_i32(in);
    }
    return head;
}

void nt_thrift_enter_struct(NtThriftReader *in)
{
    char *no_name = NULL;
    READ(in, read_struct_begin, &no_name);
    if (!in->error)
        in->open_structs++;
}

gboolean nt_thrift_next_field(NtThriftReader *in, NtThriftField *field)
{
    char *no_name = NULL;
    *field = (NtThriftField){0, T_STOP};
    READ(in, read_field_begin, &no_name, &field->type, &field->id);
    if (in->error)
        return FALSE;
    if (field->type == T_STOP)
        leave_struct(in);
    return field->type != T_STOP;
}

gboolean nt_thrift_next_field_of(NtThriftReader *in, gint16 id, ThriftType type)
{
    for (NtThriftField field; nt_thrift_next_field(in, &field); nt_thrift_skip(in, field.type))
        if (nt_thrift_field_is(field, id, type))
            return TRUE;
    return FALSE;
}

guint32 nt_thrift_enter_list(NtThriftReader *in, ThriftType element)
{
    ThriftType found = T_STOP;
    guint32 count = 0;
    READ(in, read_list_begin, &found, &count);
    if (count && found != element)
        refuse(in, NT_ERROR_INVALID, "has a list of the wrong type");
    return in->error ? 0 : count;
}

gboolean nt_thrift_next_element(const NtThriftReader *in, guint32 *left)
{
    if (in->error || *left == 0)
        return FALSE;
    --*left;
    return TRUE;
}

/* Every element takes at least a byte, so no declared count can outlast the message. */
static void skip(NtThriftReader *in, ThriftType type, guint depth)
{
    ThriftType key = T_STOP, element = T_STOP;
    guint32 left = 0;
    gint16 i16;
    gint64 i64;
    guint64 unused;
    if (depth > NT_THRIFT_DEPTH_MAX) {
        refuse(in, NT_ERROR_TOO_LARGE, "is nested too deeply");
        return;
    }
    switch (type) {
    case T_BOOL:
        nt_thrift_take_bool(in);
        break;
    case T_BYTE:
        take_bytes(in, 1);
        break;
    case T_I16:
        READ(in, read_i16, &i16);
        break;
    case T_I32:
        nt_thrift_take_i32(in);
        break;
    case T_I64:
        if (!take_whole_varint(in, &unused))
            READ(in, read_i64, &i64);
        break;
    case T_DOUBLE:
        take_bytes(in, 8);
        break;
    case T_STRING:
        nt_thrift_take_binary(in);
        break;
    case T_STRUCT:
        nt_thrift_enter_struct(in);
        for (NtThriftField field; nt_thrift_next_field(in, &field);)
            skip(in, field.type, depth + 1);
        break;
    case T_MAP:
        READ(in, read_map_begin, &key, &element, &left);
        while (nt_thrift_next_element(in, &left)) {
            skip(in, key, depth + 1);
            skip(in, element, depth + 1);
        }
        break;
    case T_SET:
    case T_LIST:
        READ(in, read_list_begin, &element, &left);
        while (nt_thrift_next_element(in, &left))
            skip(in, element, depth + 1);
        break;
    default:
        refuse(in, NT_ERROR_INVALID, "has a value of an unknown type");
    }
}

void nt_thrift_skip(NtThriftReader *in, ThriftType type)
{
    skip(in, type, 1);
}

NtThriftSpan nt_thrift_take_member(NtThriftReader *in, gint16 id)
{
    NtThriftSpan member = {0, 0};
    nt_thrift_enter_struct(in);
    while (nt_thrift_next_field_of(in, id, T_STRING))
        member = nt_thrift_take_binary(in);
    return member;
}
