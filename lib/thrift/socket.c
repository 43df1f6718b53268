#include "lib/thrift/socket.h"

#include "lib/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    RECEIVE_STEP_BYTES = 1024 * 1024
};

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, freeaddrinfo)

static gboolean fail_with(int code, GError **error)
{
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s", g_strerror(code));
}

/* Returns 0 once `events` are ready, or an errno value. */
static int await(int fd, short events, gint64 deadline)
{
    struct pollfd wanted = {.fd = fd, .events = events};
    for (;;) {
        gint64 left_ms = (deadline - g_get_monotonic_time()) / 1000;
        int ready = poll(&wanted, 1, (int)CLAMP(left_ms, 0, G_MAXINT));
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return errno;
        if (left_ms <= 0)
            return ETIMEDOUT;
    }
}

/* Follows a send or a receive that failed. TRUE means that it is time to try again. */
static gboolean await_retry(int fd, short events, gint64 deadline, GError **error)
{
    int code = errno == EAGAIN || errno == EINTR ? await(fd, events, deadline) : errno;
    return code == 0 || fail_with(code, error);
}

static void switch_on(int fd, int level, int option)
{
    const int on = 1;
    setsockopt(fd, level, option, &on, sizeof on);
}

static int tuned(int fd)
{
    switch_on(fd, IPPROTO_TCP, TCP_NODELAY);
    switch_on(fd, SOL_SOCKET, SO_KEEPALIVE);
    return fd;
}

static Addresses *resolve(const char *host, guint16 port, int flags, GError **error)
{
    g_autofree char *service = g_strdup_printf("%u", port);
    Addresses hints = {.ai_flags = flags, .ai_socktype = SOCK_STREAM}, *found = NULL;
    int code = getaddrinfo(host, service, &hints, &found);
    if (code)
        g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "cannot resolve '%s': %s", host,
                    gai_strerror(code));
    return found;
}

static int finish_connecting(int fd, gint64 deadline)
{
    int code = errno == EINPROGRESS ? await(fd, POLLOUT, deadline) : errno;
    socklen_t size = sizeof code;
    if (code == 0)
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &size);
    return code;
}

int nt_socket_connect(const char *host, guint16 port, gint64 deadline, GError **error)
{
    g_autoptr(Addresses) addresses = resolve(host, port, 0, error);
    if (!addresses)
        return -1;
    int code = 0;
    for (const Addresses *to = addresses; to; to = to->ai_next) {
        int fd = socket(to->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd < 0) {
            code = errno;
            continue;
        }
        if (connect(fd, to->ai_addr, to->ai_addrlen) == 0 ||
            (code = finish_connecting(fd, deadline)) == 0)
            return tuned(fd);
        close(fd);
    }
    fail_with(code, error);
    return -1;
}

int nt_socket_listen(const char *numeric_address, guint16 port, GError **error)
{
    g_autoptr(Addresses) at = resolve(numeric_address, port, AI_NUMERICHOST | AI_PASSIVE, error);
    if (!at)
        return -1;
    int fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0) {
        switch_on(fd, SOL_SOCKET, SO_REUSEADDR);
        if (bind(fd, at->ai_addr, at->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
            return fd;
    }
    const char *cause = g_strerror(errno);
    g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "cannot listen on %s port %u: %s",
                numeric_address, port, cause);
    if (fd >= 0)
        close(fd);
    return -1;
}

int nt_socket_accept(int listener, GError **error)
{
    int fd = accept(listener, NULL, NULL);
    if (fd < 0) {
        fail_with(errno, error);
        return -1;
    }
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    return tuned(fd);
}

gboolean nt_socket_readable(int fd)
{
    return await(fd, POLLIN, 0) != ETIMEDOUT;
}

gboolean nt_socket_send(int fd, NtSlice bytes, gint64 deadline, GError **error)
{
    for (gsize done = 0; done < bytes.len;) {
        gssize sent = send(fd, bytes.data + done, bytes.len - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0)
            done += (gsize)sent;
        else if (!await_retry(fd, POLLOUT, deadline, error))
            return FALSE;
    }
    return TRUE;
}

gboolean nt_socket_receive(int fd, GString *buffer, gsize least, gsize most, gint64 deadline,
                           GError **error)
{
    for (gsize done = 0; done < least;) {
        gsize end = buffer->len, room = MIN(most - done, (gsize)RECEIVE_STEP_BYTES);
        g_string_set_size(buffer, end + room);
        gssize got = recv(fd, buffer->str + end, room, MSG_DONTWAIT);
        g_string_truncate(buffer, end + (gsize)MAX(got, 0));
        if (got > 0)
            done += (gsize)got;
        else if (got == 0)
            return nt_fail(error, NT_ERROR_UNAVAILABLE, "the peer closed the connection");
        else if (!await_retry(fd, POLLIN, deadline, error))
            return FALSE;
    }
    return TRUE;
}
