/* TCP with deadlines, which Thrift c_glib's sockets lack. A deadline is a g_get_monotonic_time().
 * Errors are NT_ERROR_UNAVAILABLE, and the caller closes the descriptors. */
#pragma once

#include "lib/base/bytes.h"

#define NT_NO_DEADLINE G_MAXINT64

/* These return a descriptor, or -1. */
int nt_socket_connect(const char *host, guint16 port, gint64 deadline, GError **error);
int nt_socket_listen(const char *numeric_address, guint16 port, GError **error);
int nt_socket_accept(int listener, GError **error);

/* Whether bytes, or the end of the connection, are waiting. */
gboolean nt_socket_readable(int fd);

gboolean nt_socket_send(int fd, NtSlice bytes, gint64 deadline, GError **error);
/* Appends `least` to `most` bytes. The buffer grows only as they really arrive. */
gboolean nt_socket_receive(int fd, GString *buffer, gsize least, gsize most, gint64 deadline,
                           GError **error);
