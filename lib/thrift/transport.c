#include "lib/thrift/transport.h"

#include "lib/base/error.h"
#include "lib/thrift/socket.h"

#include <thrift/c_glib/protocol/thrift_binary_protocol.h>
#include <thrift/c_glib/protocol/thrift_compact_protocol.h>

enum {
    READ_AHEAD_BYTES = 64 * 1024
};

typedef ThriftTransportClass NtTransportClass;
G_DEFINE_TYPE(NtTransport, nt_transport, THRIFT_TYPE_TRANSPORT) // NOLINT

static gboolean receive(NtTransport *self, gsize missing, GError **error)
{
    if (self->fd < 0)
        return nt_fail(error, NT_ERROR_INVALID, "the Thrift message is cut short");
    if (self->input.len + missing > self->limit)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "the Thrift message is over %zu bytes",
                       self->limit);
    gboolean received = nt_socket_receive(self->fd, self->buffer, missing,
                                          missing + READ_AHEAD_BYTES, self->deadline, error);
    self->input = nt_slice_of_buffer(self->buffer);
    return received;
}

gboolean nt_transport_pass(NtTransport *transport, gsize len, GError **error)
{
    gsize left = transport->input.len - transport->offset;
    if (G_UNLIKELY(len > left) && !receive(transport, len - left, error))
        return FALSE;
    transport->offset += len;
    return TRUE;
}

static gint32 read_bytes(ThriftTransport *transport, gpointer out, guint32 len, GError **error)
{
    NtTransport *self = (NtTransport *)transport;
    if (!nt_transport_pass(self, len, error))
        return -1;
    memcpy(out, self->input.data + self->offset - len, len);
    return (gint32)len;
}

static gboolean write_bytes(ThriftTransport *transport, gpointer data, guint32 len,
                            G_GNUC_UNUSED GError **error)
{
    nt_put(((NtTransport *)transport)->buffer, data, len);
    return TRUE;
}

/* Nothing is allocated by a declared size, so sizes need no check ahead of the reads. */
static gboolean allow_size(G_GNUC_UNUSED ThriftTransport *transport, G_GNUC_UNUSED glong size,
                           G_GNUC_UNUSED GError **error)
{
    return TRUE;
}

static void nt_transport_class_init(NtTransportClass *klass)
{
    klass->read = klass->read_all = read_bytes;
    klass->write = write_bytes;
    klass->checkReadBytesAvailable = allow_size;
}

static void nt_transport_init(NtTransport *self)
{
    self->fd = -1;
}

ThriftProtocol *nt_transport_protocol_new(gboolean compact, GString *buffer)
{
    NtTransport *transport = g_object_new(nt_transport_get_type(), NULL);
    transport->buffer = buffer;
    ThriftProtocol *protocol =
        g_object_new(compact ? THRIFT_TYPE_COMPACT_PROTOCOL : THRIFT_TYPE_BINARY_PROTOCOL,
                     "transport", transport, NULL);
    g_object_unref(transport);
    return protocol;
}
