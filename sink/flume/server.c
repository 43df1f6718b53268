#include "sink/flume/server.h"

#include "lib/base/error.h"
#include "lib/thrift/socket.h"
#include "lib/thrift/transport.h"
#include "sink/flume/call.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    CONNECTIONS_MAX = 128,
    /* Flume's default batch of 100 fits, even if every event is a block of the largest size. */
    FRAME_BYTES_MAX = 256 * 1024 * 1024,
    /* Of all connections together. A frame beyond that waits its turn. */
    HELD_BYTES_MAX = 512 * 1024 * 1024,
    /* For a frame that has begun, and for a reply. Between calls Flume may idle for ever. */
    TRANSFER_SECONDS = 60,
};

struct NtFlumeServer {
    NtFlumeFunc deliver;
    gpointer user_data;
    int listener;
    GThread *acceptor;
    GMutex lock; /* guards the rest */
    GCond changed;
    GQueue connections;
    gsize held_bytes;
    gint stopping;
};

typedef struct {
    NtFlumeServer *server;
    int fd;
} Connection;

static gint64 transfer_deadline(void)
{
    return g_get_monotonic_time() + TRANSFER_SECONDS * G_TIME_SPAN_SECOND;
}

static void hold(NtFlumeServer *server, gsize bytes)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&server->lock);
    while (server->held_bytes + bytes > HELD_BYTES_MAX)
        g_cond_wait(&server->changed, &server->lock);
    server->held_bytes += bytes;
}

static void let_go(NtFlumeServer *server, gsize bytes)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&server->lock);
    server->held_bytes -= bytes;
    g_cond_broadcast(&server->changed);
}

static gboolean answer_frame(const Connection *connection, gsize len, GError **error)
{
    const NtFlumeServer *server = connection->server;
    g_autoptr(GString) frame = g_string_new(NULL);
    if (!nt_socket_receive(connection->fd, frame, len, len, transfer_deadline(), error))
        return FALSE;
    g_autoptr(NtFlumeCall) call = nt_flume_call_decode(nt_slice_of_buffer(frame), error);
    if (!call)
        return FALSE;
    g_autoptr(GError) refusal = NULL;
    gboolean delivered =
        call->bodies->len == 0 || server->deliver((const NtSlice *)call->bodies->data,
                                                  call->bodies->len, server->user_data, &refusal);
    if (refusal)
        g_message("Flume will send %u events again: %s", call->bodies->len, refusal->message);
    g_autoptr(GBytes) reply = nt_flume_call_reply(call, delivered);
    return nt_socket_send(connection->fd, nt_slice_of_bytes(reply), transfer_deadline(), error);
}

/* FALSE with no error means that the peer left between calls. */
static gboolean serve_call(const Connection *connection, GError **error)
{
    g_autoptr(GString) head = g_string_new(NULL);
    if (!nt_socket_receive(connection->fd, head, NT_THRIFT_FRAME_HEAD_BYTES,
                           NT_THRIFT_FRAME_HEAD_BYTES, NT_NO_DEADLINE, NULL))
        return FALSE;
    gsize len = nt_load_be((const guint8 *)head->str, NT_THRIFT_FRAME_HEAD_BYTES);
    if (len > G_MAXINT32)
        return nt_fail(error, NT_ERROR_INVALID, "the peer does not use Thrift's framed transport");
    if (len > FRAME_BYTES_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE,
                       "a frame of %zu bytes is over the limit of %d: lower Flume's batch-size",
                       len, FRAME_BYTES_MAX);
    hold(connection->server, len);
    gboolean answered = answer_frame(connection, len, error);
    let_go(connection->server, len);
    return answered;
}

static gpointer serve_connection(gpointer data)
{
    Connection *connection = data;
    NtFlumeServer *server = connection->server;
    GError *error = NULL;
    while (!g_atomic_int_get(&server->stopping) && serve_call(connection, &error))
        continue;
    if (error)
        g_message("closing a connection from Flume: %s", error->message);
    g_clear_error(&error);

    g_mutex_lock(&server->lock);
    g_queue_remove(&server->connections, connection);
    close(connection->fd);
    g_free(connection);
    g_cond_broadcast(&server->changed);
    g_mutex_unlock(&server->lock);
    return NULL;
}

static gboolean admit(NtFlumeServer *server, int fd, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&server->lock);
    if (server->connections.length == CONNECTIONS_MAX)
        return nt_fail(error, NT_ERROR_THROTTLED, "%d are open already", CONNECTIONS_MAX);
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){server, fd};
    g_autoptr(GThread) thread = g_thread_try_new("flume", serve_connection, connection, error);
    if (thread)
        g_queue_push_tail(&server->connections, connection);
    else
        g_free(connection);
    return thread != NULL;
}

static gpointer accept_connections(gpointer data)
{
    NtFlumeServer *server = data;
    while (!g_atomic_int_get(&server->stopping)) {
        g_autoptr(GError) error = NULL;
        int fd = nt_socket_accept(server->listener, &error);
        if (fd >= 0 && !admit(server, fd, &error))
            close(fd);
        if (error && !g_atomic_int_get(&server->stopping)) {
            g_message("cannot take a connection from Flume: %s", error->message);
            g_usleep(100 * G_TIME_SPAN_MILLISECOND); /* the cause will not pass at once */
        }
    }
    return NULL;
}

NtFlumeServer *nt_flume_server_start(const char *address, guint16 port, NtFlumeFunc deliver,
                                     gpointer user_data, GError **error)
{
    int listener = nt_socket_listen(address, port, error);
    if (listener < 0)
        return NULL;
    NtFlumeServer *server = g_new(NtFlumeServer, 1);
    *server = (NtFlumeServer){deliver, user_data, .listener = listener};
    g_mutex_init(&server->lock);
    g_cond_init(&server->changed);
    server->acceptor = g_thread_new("flume-accept", accept_connections, server);
    return server;
}

void nt_flume_server_stop(NtFlumeServer *server)
{
    g_atomic_int_set(&server->stopping, TRUE);
    shutdown(server->listener, SHUT_RDWR);
    g_thread_join(server->acceptor);
    close(server->listener);

    /* This wakes the connections that wait for input, and lets the others still reply. */
    g_mutex_lock(&server->lock);
    for (const GList *link = server->connections.head; link; link = link->next)
        shutdown(((const Connection *)link->data)->fd, SHUT_RD);
    while (server->connections.length)
        g_cond_wait(&server->changed, &server->lock);
    g_mutex_unlock(&server->lock);

    g_mutex_clear(&server->lock);
    g_cond_clear(&server->changed);
    g_free(server);
}
