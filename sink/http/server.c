#include "sink/http/server.h"

#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/thrift/socket.h"
#include "sink/http/exchange.h"

enum {
    CONNECTIONS_MAX = 4096,
    IDLE_SECONDS = 90,
    CONNECTION_BUFFER_BYTES = 64 * 1024,
    THREAD_STACK_BYTES = 1024 * 1024,
    BODIES_BYTES_MAX = 256 * 1024 * 1024, /* of all the requests under way */
    /* A refused body is read and dropped so that its sender gets the answer, but not for ever. */
    DROPPED_BYTES_MAX = 128 * 1024 * 1024,
    DRAIN_MS = 30 * 1000,
};

struct NtHttpServer {
    NtSink *sink;
    const NtRoute *const *routes;
    struct MHD_Daemon *daemon;
    gint requests, bodies_bytes, stopping;
};

typedef struct {
    NtCall *call;
    GError *refusal;
    gsize bytes_counted, bytes_dropped;
} Request;

static void take_body(NtHttpServer *server, Request *request, NtSlice data)
{
    if (!request->refusal &&
        nt_exchange_check_size(request->call, request->call->body->len + data.len,
                               &request->refusal)) {
        request->bytes_counted += data.len;
        if (g_atomic_int_add(&server->bodies_bytes, (gint)data.len) > BODIES_BYTES_MAX)
            g_set_error(&request->refusal, NT_ERROR, NT_ERROR_UNAVAILABLE, "the sink is busy");
    }
    if (request->refusal)
        request->bytes_dropped += data.len;
    else
        nt_put_slice(request->call->body, data);
}

static enum MHD_Result on_request(void *user_data, struct MHD_Connection *connection,
                                  const char *path, const char *method,
                                  const char *version G_GNUC_UNUSED, const char *data, size_t *len,
                                  void **state)
{
    NtHttpServer *server = user_data;
    Request *request = *state;
    if (!request) {
        *state = request = g_new0(Request, 1);
        request->call = nt_call_new(server->sink);
        g_atomic_int_inc(&server->requests);
        if (g_atomic_int_get(&server->stopping))
            g_set_error(&request->refusal, NT_ERROR, NT_ERROR_UNAVAILABLE, "the sink is stopping");
        else
            nt_exchange_admit(request->call, server->routes, connection, method, path,
                              &request->refusal);
        gboolean is_waiting = MHD_lookup_connection_value(connection, MHD_HEADER_KIND,
                                                          MHD_HTTP_HEADER_EXPECT) != NULL;
        if (!request->refusal || !is_waiting)
            return MHD_YES;
    } else if (*len) {
        take_body(server, request, nt_slice(data, *len));
        *len = 0;
        return request->bytes_dropped > DROPPED_BYTES_MAX ? MHD_NO : MHD_YES;
    }
    return nt_exchange_answer(request->call, connection, request->refusal);
}

static void on_completed(void *user_data, struct MHD_Connection *connection G_GNUC_UNUSED,
                         void **state, enum MHD_RequestTerminationCode code G_GNUC_UNUSED)
{
    NtHttpServer *server = user_data;
    Request *request = g_steal_pointer(state);
    if (!request)
        return;
    g_atomic_int_add(&server->bodies_bytes, -(gint)request->bytes_counted);
    nt_call_free(request->call);
    g_clear_error(&request->refusal);
    g_free(request);
    g_atomic_int_add(&server->requests, -1);
}

/* GnuTLS gives its callback no pointer of ours. */
static const NtSink *tls_sink;

/* Asked at each handshake, so a renewed certificate needs no new listener. */
static int give_identity(gnutls_session_t session G_GNUC_UNUSED,
                         const gnutls_datum_t *authorities G_GNUC_UNUSED,
                         int authority_count G_GNUC_UNUSED,
                         const gnutls_pk_algorithm_t *algorithms G_GNUC_UNUSED,
                         int algorithm_count G_GNUC_UNUSED, gnutls_pcert_st **chain,
                         unsigned *length, gnutls_privkey_t *key)
{
    NtTlsIdentity *identity = tls_sink->config->tls;
    *chain = identity->chain;
    *length = identity->length;
    *key = identity->key;
    return 0;
}

NtHttpServer *nt_http_server_start(NtSink *sink, const NtRoute *const *routes, GError **error)
{
    const NtSinkConfig *config = sink->config;
    g_autoptr(NtHttpServer) server = g_new0(NtHttpServer, 1);
    server->sink = sink;
    server->routes = routes;
    tls_sink = sink;
    int listener = nt_socket_listen(config->http_address, config->http_port, error);
    if (listener < 0)
        return NULL;

    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BUFFER_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        {config->tls ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, 0, (void *)give_identity},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    guint flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                  (config->tls ? MHD_USE_TLS : 0);
    server->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED,
                         on_completed, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (server->daemon)
        return g_steal_pointer(&server);
    g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "the HTTP server cannot start");
    return NULL;
}

void nt_http_server_stop(NtHttpServer *server)
{
    if (server->daemon) {
        g_atomic_int_set(&server->stopping, TRUE);
        gint64 deadline_ms = nt_monotonic_ms() + DRAIN_MS;
        while (g_atomic_int_get(&server->requests) > 0 && nt_monotonic_ms() < deadline_ms)
            g_usleep(10 * 1000);
        MHD_stop_daemon(server->daemon);
    }
    g_free(server);
}
