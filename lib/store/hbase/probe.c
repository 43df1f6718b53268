#include "lib/store/hbase/probe.h"

#include "lib/base/error.h"
#include "lib/store/hbase/gateway.h"
#include "lib/thrift/socket.h"

#include <unistd.h>

enum {
    CONNECT_US = 5 * G_USEC_PER_SEC,
    OTHER_MODE_MS = 1500,
};

static gboolean greet(const NtHbaseOptions *options, GError **error)
{
    NtGateway *gateway = nt_gateway_new(options);
    gboolean greeted = nt_gateway_greet(gateway, error);
    nt_gateway_free(gateway);
    return greeted;
}

static gboolean check_mode(const NtHbaseOptions *options, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (greet(options, &cause))
        return TRUE;
    for (int flipped = 1; flipped < 4 && cause->code == NT_ERROR_UNAVAILABLE; flipped++) {
        NtHbaseOptions other = *options;
        other.framed ^= flipped >> 1;
        other.compact ^= flipped & 1;
        other.timeout_ms = OTHER_MODE_MS;
        if (greet(&other, NULL))
            return nt_fail(error, NT_ERROR_INVALID,
                           "HBase gateway %s:%u speaks another framing or protocol: "
                           "set framed = %s and compact = %s",
                           options->host, options->port, other.framed ? "true" : "false",
                           other.compact ? "true" : "false");
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

static gboolean table_exists(NtGateway *gateway, NtFamily family, gboolean *exists, GError **error)
{
    g_autoptr(NtThriftWriter) request = nt_gateway_request(gateway, "tableExists");
    nt_thrift_begin_struct(request, 1);
    nt_thrift_put_text(request, 1, nt_gateway_options(gateway)->namespace_name);
    nt_thrift_put_text(request, 2, nt_families[family].table);
    nt_thrift_end_struct(request);
    NtGatewayResult result = nt_gateway_bool(exists);
    return nt_gateway_call(gateway, request, &result, error);
}

static gboolean survey(NtGateway *gateway, NtHbaseContents *contents, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(NtThriftWriter) request = nt_gateway_request(gateway, "getNamespaceDescriptor");
    nt_thrift_put_text(request, 1, nt_gateway_options(gateway)->namespace_name);
    if (!nt_gateway_call(gateway, request, NULL, &cause)) {
        *contents = NT_HBASE_NO_NAMESPACE;
        return strstr(cause->message, "NamespaceNotFound") ||
               nt_pass_on(TRUE, g_steal_pointer(&cause), error);
    }
    gboolean exists = TRUE;
    for (NtFamily family = 0; family < NT_FAMILIES && exists; family++)
        if (!table_exists(gateway, family, &exists, error))
            return FALSE;
    *contents = exists ? NT_HBASE_COMPLETE : NT_HBASE_TABLES_MISSING;
    return TRUE;
}

gboolean nt_hbase_probe(const NtHbaseOptions *options, NtHbaseContents *contents, GError **error)
{
    int fd =
        nt_socket_connect(options->host, options->port, g_get_monotonic_time() + CONNECT_US, error);
    if (fd < 0) {
        g_prefix_error(error, "HBase gateway %s:%u: ", options->host, options->port);
        return FALSE;
    }
    close(fd);
    if (!check_mode(options, error))
        return FALSE;
    NtGateway *gateway = nt_gateway_new(options);
    gboolean surveyed = survey(gateway, contents, error);
    nt_gateway_free(gateway);
    return surveyed;
}
