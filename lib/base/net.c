#include "lib/base/net.h"

gboolean nt_host_is_loopback(const char *host)
{
    static const char *const names[] = {"localhost", "::1", "[::1]", NULL};
    return host && (g_strv_contains(names, host) ||
                    (g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host)));
}
