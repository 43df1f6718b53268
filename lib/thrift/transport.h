/* The memory under Thrift c_glib's protocol classes, for the reader and the writer. The library's
 * own transports shift their whole buffer after every read. */
#pragma once

#include "lib/base/bytes.h"

#include <thrift/c_glib/protocol/thrift_protocol.h>

enum {
    NT_THRIFT_FRAME_HEAD_BYTES = 4
};

typedef struct {
    ThriftTransport parent;
    /* What is written or received. NULL where `input` is borrowed. */
    GString *buffer;
    NtSlice input;
    gsize offset;
    /* With a descriptor, a read past the end of `input` receives more, up to `limit` in all. */
    int fd;
    gint64 deadline;
    gsize limit;
} NtTransport;

/* A protocol, for g_object_unref(), on a new transport that it owns. `buffer` stays the caller's.
 */
ThriftProtocol *nt_transport_protocol_new(gboolean compact, GString *buffer);

static inline NtTransport *nt_transport_of(ThriftProtocol *protocol)
{
    return (NtTransport *)protocol->transport;
}

/* Consumes `len` bytes without copying them. They lie just before the new offset. */
gboolean nt_transport_pass(NtTransport *transport, gsize len, GError **error);
