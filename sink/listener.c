#include "sink/listener.h"

#include "lib/base/error.h"

#include <errno.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct addrinfo addrinfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(addrinfo, freeaddrinfo)

int nt_listen(const char *address, guint16 port, GError **error)
{
    g_autofree char *service = g_strdup_printf("%u", port);
    addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    g_autoptr(addrinfo) found = NULL;
    if (getaddrinfo(address, service, &hints, &found) != 0) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "\"%s\" is not an IP address", address);
        return -1;
    }
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;

    g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "cannot listen on %s port %u: %s", address, port,
                g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}
