#include "lib/store/hbase/gateway.h"

#include "lib/base/error.h"
#include "lib/thrift/socket.h"

#include <unistd.h>

enum {
    /* The gateway itself retries for long while HBase is in trouble. */
    ATTEMPTS = 3,
    RETRY_PAUSE_MS = 100,
    GREETING_MS = 5000,
    REPLY_BYTES_MAX = 512 * 1024 * 1024,
    CAUSE_BYTES_MAX = 300,
};

struct NtGateway {
    NtHbaseOptions options;
    char *tables[NT_FAMILIES];
    GMutex lock;
    GCond released;
    GQueue idle; /* descriptors, the last used first */
    guint busy;
};

NtGateway *nt_gateway_new(const NtHbaseOptions *options)
{
    NtGateway *gateway = g_new0(NtGateway, 1);
    gateway->options = *options;
    gateway->options.host = g_strdup(options->host);
    gateway->options.namespace_name = g_strdup(options->namespace_name);
    gateway->options.connections = MAX(options->connections, 1);
    for (NtFamily family = 0; family < NT_FAMILIES; family++)
        gateway->tables[family] =
            g_strconcat(options->namespace_name, ":", nt_families[family].table, NULL);
    g_mutex_init(&gateway->lock);
    g_cond_init(&gateway->released);
    return gateway;
}

void nt_gateway_free(NtGateway *gateway)
{
    while (gateway->idle.length)
        close(GPOINTER_TO_INT(g_queue_pop_head(&gateway->idle)));
    for (NtFamily family = 0; family < NT_FAMILIES; family++)
        g_free(gateway->tables[family]);
    g_free((char *)gateway->options.host);
    g_free((char *)gateway->options.namespace_name);
    g_mutex_clear(&gateway->lock);
    g_cond_clear(&gateway->released);
    g_free(gateway);
}

const NtHbaseOptions *nt_gateway_options(const NtGateway *gateway)
{
    return &gateway->options;
}

NtThriftWriter *nt_gateway_request(const NtGateway *gateway, const char *method)
{
    NtThriftMode mode = {gateway->options.framed, gateway->options.compact};
    return nt_thrift_writer_new(mode, method, T_CALL, 0);
}

NtThriftWriter *nt_gateway_table_request(const NtGateway *gateway, const char *method,
                                         NtFamily family)
{
    NtThriftWriter *request = nt_gateway_request(gateway, method);
    nt_thrift_put_text(request, 1, gateway->tables[family]);
    return request;
}

/* Gives back a place in the pool, with its connection if `fd` is not negative. */
static void release(NtGateway *gateway, int fd)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&gateway->lock);
    if (fd >= 0)
        g_queue_push_head(&gateway->idle, GINT_TO_POINTER(fd));
    gateway->busy--;
    g_cond_signal(&gateway->released);
}

static int acquire(NtGateway *gateway, gint64 deadline, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&gateway->lock);
    while (gateway->busy == gateway->options.connections) {
        if (g_get_monotonic_time() >= deadline) {
            g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "every connection stayed busy");
            return -1;
        }
        g_cond_wait_until(&gateway->released, &gateway->lock, deadline);
    }
    gateway->busy++;
    while (gateway->idle.length) {
        int fd = GPOINTER_TO_INT(g_queue_pop_head(&gateway->idle));
        if (!nt_socket_readable(fd))
            return fd;
        close(fd); /* the gateway closes connections that stay idle */
    }
    g_clear_pointer(&locked, g_mutex_locker_free);
    int fd = nt_socket_connect(gateway->options.host, gateway->options.port, deadline, error);
    if (fd < 0)
        release(gateway, -1);
    return fd;
}

/* Every kind of exception has its text in field 1, often with a stack trace. */
static gboolean fail_with_exception(NtThriftReader *in, GError **error)
{
    NtSlice text = nt_thrift_resolve(in, nt_thrift_take_member(in, 1));
    g_autofree char *cause = nt_slice_dup(nt_slice(text.data, MIN(text.len, CAUSE_BYTES_MAX)));
    cause[strcspn(cause, "\n")] = '\0';
    return nt_thrift_reader_check(in, error) && nt_fail(error, NT_ERROR_UNAVAILABLE, "%s", cause);
}

static gboolean take_reply(NtThriftReader *in, const char *method, const NtGatewayResult *result,
                           GError **error)
{
    NtThriftHead head = nt_thrift_take_head(in);
    if (head.type == T_EXCEPTION)
        return fail_with_exception(in, error);
    gboolean answered = !result;
    nt_thrift_enter_struct(in);
    for (NtThriftField field; nt_thrift_next_field(in, &field);) {
        if (field.id != 0)
            return fail_with_exception(in, error);
        if (result && field.type == result->type) {
            result->take(in, result->value);
            answered = TRUE;
        } else {
            nt_thrift_skip(in, field.type);
        }
    }
    if (!nt_thrift_reader_check(in, error))
        return FALSE;
    if (!answered || head.type != T_REPLY ||
        !nt_slice_equal(nt_thrift_resolve(in, head.method), nt_slice_of_text(method)))
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the reply does not answer the call");
    return TRUE;
}

static NtThriftReader *attempt(NtGateway *gateway, NtThriftWriter *request,
                               const NtGatewayResult *result, gint64 deadline, GError **error)
{
    int fd = acquire(gateway, deadline, error);
    if (fd < 0)
        return NULL;
    if (nt_socket_send(fd, nt_thrift_writer_finish(request), deadline, error)) {
        g_autoptr(NtThriftReader) reply = nt_thrift_reader_new_for_socket(
            fd, gateway->options.framed, gateway->options.compact, REPLY_BYTES_MAX, deadline);
        if (take_reply(reply, nt_thrift_writer_method(request), result, error)) {
            release(gateway, fd);
            return g_steal_pointer(&reply);
        }
    }
    close(fd); /* a late reply must not answer the next call */
    release(gateway, -1);
    return NULL;
}

static NtThriftReader *fetch_within(NtGateway *gateway, NtThriftWriter *request,
                                    const NtGatewayResult *result, guint timeout_ms, GError **error)
{
    const NtHbaseOptions *options = &gateway->options;
    gint64 deadline = g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    for (guint tried = 1;; tried++) {
        g_autoptr(GError) cause = NULL;
        NtThriftReader *reply = attempt(gateway, request, result, deadline, &cause);
        if (reply)
            return reply;
        gint64 pause = G_TIME_SPAN_MILLISECOND * RETRY_PAUSE_MS * tried;
        if (tried == ATTEMPTS || g_get_monotonic_time() + pause >= deadline) {
            g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "HBase gateway %s:%u: %s: %s",
                        options->host, options->port, nt_thrift_writer_method(request),
                        cause->message);
            return NULL;
        }
        g_usleep((gulong)pause);
    }
}

NtThriftReader *nt_gateway_fetch(NtGateway *gateway, NtThriftWriter *request,
                                 const NtGatewayResult *result, GError **error)
{
    return fetch_within(gateway, request, result, gateway->options.timeout_ms, error);
}

gboolean nt_gateway_call(NtGateway *gateway, NtThriftWriter *request, const NtGatewayResult *result,
                         GError **error)
{
    g_autoptr(NtThriftReader) reply = nt_gateway_fetch(gateway, request, result, error);
    return reply != NULL;
}

static void take_bool(NtThriftReader *in, gpointer value)
{
    *(gboolean *)value = nt_thrift_take_bool(in);
}

NtGatewayResult nt_gateway_bool(gboolean *value)
{
    return (NtGatewayResult){T_BOOL, take_bool, value};
}

static void take_i32(NtThriftReader *in, gpointer value)
{
    *(gint32 *)value = nt_thrift_take_i32(in);
}

gboolean nt_gateway_greet(NtGateway *gateway, GError **error)
{
    const NtHbaseOptions *options = &gateway->options;
    gint32 version = 0;
    g_autoptr(GError) cause = NULL;
    g_autoptr(NtThriftWriter) request = nt_gateway_request(gateway, "getThriftServerType");
    g_autoptr(NtThriftReader) reply =
        fetch_within(gateway, request, &(NtGatewayResult){T_I32, take_i32, &version},
                     MIN(options->timeout_ms, GREETING_MS), &cause);
    /* A gateway in another mode just hangs or hangs up, as one that is stopping does. */
    if (!reply)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s (is it running, %s and %s?)",
                       cause->message, options->framed ? "framed" : "unframed",
                       options->compact ? "compact" : "binary");
    if (version != 2)
        return nt_fail(error, NT_ERROR_INVALID,
                       "HBase gateway %s:%u speaks thrift%d: run `hbase thrift2` instead",
                       options->host, options->port, version);
    return TRUE;
}
