#include "sink/http/exchange.h"

#include "lib/base/error.h"
#include "sink/http/audit.h"
#include "sink/http/scrape.h"
#include "sink/http/session.h"
#include "sink/shared/meters.h"

#include <netdb.h>
#include <unistd.h>

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static gboolean path_fits(const char *pattern, const char *path)
{
    gsize fixed = strcspn(pattern, "*");
    return strncmp(pattern, path, fixed) == 0 && (pattern[fixed] || !path[fixed]);
}

static gboolean find_route(NtCall *call, const NtRoute *const *routes, const char *method,
                           const char *path, GError **error)
{
    for (; *routes; routes++) {
        for (const NtRoute *route = *routes; route->path; route++) {
            if (path_fits(route->path, path) && g_str_equal(route->method, method)) {
                call->route = route;
                call->path = path;
                return TRUE;
            }
        }
    }
    return nt_fail(error, NT_ERROR_NOT_FOUND, "the API has no %.10s %.100s", method, path);
}

static void read_address(NtCall *call, struct MHD_Connection *connection)
{
    const struct sockaddr *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    socklen_t len =
        peer->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    if (getnameinfo(peer, len, call->address, sizeof call->address, NULL, 0, NI_NUMERICHOST) != 0)
        g_strlcpy(call->address, "unknown", sizeof call->address);
}

/* Only a period's first refusal is logged, so that a flood cannot fill the disk. */
static gboolean check_rate(NtCall *call, NtLimiter *limiter, const char *name, gint64 limit,
                           const char *what, GError **error)
{
    gint64 count = nt_limiter_add(limiter, name, 1);
    if (count > limit + 1)
        call->is_audited = FALSE;
    return count <= limit ||
           nt_fail(error, NT_ERROR_THROTTLED, "more than %" G_GINT64_FORMAT " %s; try again later",
                   limit, what);
}

static gboolean find_bearer(NtCall *call, struct MHD_Connection *connection)
{
    static const char scheme[] = "Bearer ";
    const char *credentials = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    if (credentials && g_ascii_strncasecmp(credentials, scheme, strlen(scheme)) == 0)
        call->token = credentials + strlen(scheme);
    return call->token != NULL;
}

static gboolean find_token(NtCall *call, struct MHD_Connection *connection, GError **error)
{
    if (find_bearer(call, connection))
        return TRUE;
    g_autofree char *name = nt_session_cookie_name(call);
    call->token = MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, name);
    if (!call->token)
        return nt_fail(error, NT_ERROR_DENIED, "this request needs a bearer token");
    return g_str_equal(call->route->method, "GET") ||
           nt_session_proof_holds(call->token, call->proof) ||
           nt_fail(error, NT_ERROR_DENIED,
                   "this request lacks its session's " NT_SESSION_PROOF_HEADER " header");
}

static gboolean check_login(NtCall *call, struct MHD_Connection *connection, GError **error)
{
    NtSink *sink = call->sink;
    if (!find_token(call, connection, error))
        return FALSE;
    call->user = nt_user_of_token(sink->directory, call->token, error);
    if (!call->user ||
        !check_rate(call, sink->requests, nt_json_text(call->user, "name"),
                    sink->config->requests_per_second, "requests a second from this user", error))
        return FALSE;
    return nt_user_role(call->user) >= call->route->role ||
           nt_fail(error, NT_ERROR_DENIED, "this request needs the %s role",
                   nt_role_names[call->route->role]);
}

typedef struct {
    NtCall *call;
    GError *error;
} Parsing;

static enum MHD_Result take_parameter(void *user_data, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                      const char *name, size_t name_len G_GNUC_UNUSED,
                                      const char *value, size_t value_len)
{
    Parsing *parsing = user_data;
    const NtRoute *route = parsing->call->route;
    g_auto(GStrv) known = g_strsplit(route->parameters, " ", -1);
    const char *fault = NULL;
    if (!*name || !g_strv_contains((const char *const *)known, name))
        fault = "is not known here";
    else if (nt_call_text(parsing->call, name))
        fault = "is given twice";
    else if (value && !g_utf8_validate_len(value, value_len, NULL))
        fault = "is not UTF-8 text";
    if (fault) {
        g_set_error(&parsing->error, NT_ERROR, NT_ERROR_INVALID, "parameter \"%.100s\" %s", name,
                    fault);
        return MHD_NO;
    }
    json_object_set_new(parsing->call->parameters, name, json_string(value ? value : ""));
    return MHD_YES;
}

gboolean nt_exchange_check_size(const NtCall *call, guint64 body_bytes, GError **error)
{
    return body_bytes <= call->route->body_bytes_max ||
           nt_fail(error, NT_ERROR_TOO_LARGE, "the body is larger than the limit of %zu bytes",
                   call->route->body_bytes_max);
}

gboolean nt_exchange_admit(NtCall *call, const NtRoute *const *routes,
                           struct MHD_Connection *connection, const char *method, const char *path,
                           GError **error)
{
    if (!find_route(call, routes, method, path, error))
        return FALSE;
    read_address(call, connection);
    gboolean is_scrape = g_str_equal(path, NT_METRICS_PATH);
    if (is_scrape)
        find_bearer(call, connection);
    if (is_scrape ? !nt_scrape_admit(call, connection, error)
                  : !nt_sink_check_open(call->sink, error))
        return FALSE;
    call->proof = header(connection, NT_SESSION_PROOF_HEADER);
    call->is_audited = call->route->role > NT_ROLE_NOBODY;
    Parsing parsing = {call, NULL};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_parameter, &parsing);
    g_autoptr(GError) bad_parameter = parsing.error;
    if (call->route->role > NT_ROLE_NOBODY && !check_login(call, connection, error))
        return FALSE;
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (length && !nt_exchange_check_size(call, g_ascii_strtoull(length, NULL, 10), error))
        return FALSE;
    return nt_pass_on(TRUE, g_steal_pointer(&bad_parameter), error);
}

static guint status_of(const NtCall *call, const GError *fault)
{
    switch (fault->domain == NT_ERROR ? (NtErrorCode)fault->code : NT_ERROR_CORRUPT) {
    case NT_ERROR_INVALID:
        return MHD_HTTP_BAD_REQUEST;
    case NT_ERROR_TOO_LARGE:
        return MHD_HTTP_CONTENT_TOO_LARGE;
    case NT_ERROR_UNAVAILABLE:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    case NT_ERROR_DENIED:
        return call->route->role > NT_ROLE_NOBODY && !call->user ? MHD_HTTP_UNAUTHORIZED
                                                                 : MHD_HTTP_FORBIDDEN;
    case NT_ERROR_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case NT_ERROR_CONFLICT:
        return MHD_HTTP_CONFLICT;
    case NT_ERROR_THROTTLED:
        return MHD_HTTP_TOO_MANY_REQUESTS;
    case NT_ERROR_CORRUPT:
        break;
    }
    return MHD_HTTP_INTERNAL_SERVER_ERROR;
}

static void answer_with_fault(NtCall *call, const GError *fault)
{
    g_clear_pointer(&call->overflow, fclose);
    g_string_truncate(call->answer, 0);
    json_object_clear(call->summary);
    json_object_del(call->headers, "Set-Cookie");
    g_autoptr(json_t) explanation = json_pack("{so}", "error", nt_json_string(fault->message));
    nt_call_answer_json(call, explanation);
}

static struct MHD_Response *make_response(NtCall *call)
{
    struct MHD_Response *response =
        call->overflow ? MHD_create_response_from_fd64((guint64)ftello(call->overflow),
                                                       dup(fileno(call->overflow)))
                       : MHD_create_response_from_buffer(call->answer->len, call->answer->str,
                                                         MHD_RESPMEM_PERSISTENT);
    if (!response)
        return NULL;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, call->content_type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Referrer-Policy", "no-referrer");
    const char *name;
    json_t *value;
    json_object_foreach (call->headers, name, value)
        MHD_add_response_header(response, name, json_string_value(value));
    if (json_object_size(call->summary)) {
        char *summary = json_dumps(call->summary, JSON_COMPACT | JSON_ENSURE_ASCII);
        MHD_add_response_header(response, "Notetrail-Summary", summary);
        free(summary);
    }
    return response;
}

enum MHD_Result nt_exchange_answer(NtCall *call, struct MHD_Connection *connection,
                                   const GError *refusal)
{
    gint64 began_us = g_get_monotonic_time();
    g_autoptr(GError) failure = NULL;
    if (!refusal && call->route->handle(call, &failure))
        nt_call_finish(call, &failure);
    const GError *fault = refusal ? refusal : failure;
    if (refusal)
        g_string_truncate(call->body, 0);

    /* Only failures are counted, so junk locks out nobody who shares its address. */
    g_autoptr(GError) flood = NULL, unlogged = NULL;
    if (!call->user && nt_sink_check_open(call->sink, NULL) &&
        (g_error_matches(fault, NT_ERROR, NT_ERROR_DENIED) ||
         (call->is_audited && g_error_matches(fault, NT_ERROR, NT_ERROR_THROTTLED))) &&
        !check_rate(call, call->sink->failures, call->address,
                    call->sink->config->failures_per_minute,
                    "failed requests a minute from this address", &flood))
        fault = flood;
    guint status = fault ? status_of(call, fault) : MHD_HTTP_OK;
    if (!nt_call_audit(call, status, fault, &unlogged)) {
        g_warning("%s from %s would have got %u, but %s", call->route->path,
                  call->user ? nt_json_text(call->user, "name") : call->address, status,
                  unlogged->message);
        call->sink->meters->audit_faults++;
        fault = unlogged;
        status = MHD_HTTP_SERVICE_UNAVAILABLE;
    }
    if (fault)
        answer_with_fault(call, fault);
    if (failure && !unlogged && status >= MHD_HTTP_INTERNAL_SERVER_ERROR)
        g_warning("%s: %s", call->route->path, failure->message);

    const NtRoute *route = call->route;
    nt_meters_count_request(call->sink->meters, route, route ? route->method : "other",
                            route ? route->path : "other", status,
                            g_get_monotonic_time() - began_us);

    struct MHD_Response *response = make_response(call);
    if (!response)
        return MHD_NO;
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}
