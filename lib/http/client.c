#include "lib/http/client.h"

#include "lib/base/error.h"
#include "lib/base/json.h"
#include "lib/base/net.h"
#include "lib/base/program.h"

#include <curl/curl.h>

enum {
    CONNECT_SECONDS = 10,
    HEADERS_MAX = 64,
    TRANSFER_BUFFER_BYTES = 256 * 1024,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

struct NtHttp {
    CURLM *multi;
    NtHttpOptions options; /* with its own copies of the texts */
    GPtrArray *requests;
};

typedef struct {
    NtHttp *http;
    CURL *curl;
    struct curl_slist *headers;
    GBytes *body;
    char *origin;
    NtReply *reply;
    char fault[CURL_ERROR_SIZE];
} Request;

static void request_free(gpointer data)
{
    Request *request = data;
    curl_multi_remove_handle(request->http->multi, request->curl);
    curl_easy_cleanup(request->curl);
    curl_slist_free_all(request->headers);
    g_clear_pointer(&request->body, g_bytes_unref);
    g_clear_pointer(&request->reply, nt_reply_free);
    g_free(request->origin);
    g_free(request);
}

NtHttp *nt_http_new(const NtHttpOptions *options)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    NtHttp *http = g_new0(NtHttp, 1);
    http->multi = curl_multi_init();
    curl_multi_setopt(http->multi, CURLMOPT_MAXCONNECTS, 64L);
    http->options = *options;
    http->options.ca_file = g_strdup(options->ca_file);
    http->options.token = g_strdup(options->token);
    http->requests = g_ptr_array_new_with_free_func(request_free);
    return http;
}

void nt_http_free(NtHttp *http)
{
    g_ptr_array_unref(http->requests);
    curl_multi_cleanup(http->multi);
    curl_global_cleanup();
    g_free((char *)http->options.ca_file);
    g_free((char *)http->options.token);
    g_free(http);
}

static size_t take_body(char *data, size_t size G_GNUC_UNUSED, size_t len, void *user_data)
{
    Request *request = user_data;
    gsize limit = request->http->options.reply_bytes_max;
    if (limit && request->reply->body->len + len > limit)
        return 0;
    nt_put(request->reply->body, data, len);
    return len;
}

static char *url_part(const char *url, CURLUPart part)
{
    g_autoptr(CURLU) parsed = curl_url();
    char *text = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) != CURLUE_OK)
        return NULL;
    curl_url_get(parsed, part, &text, CURLU_DEFAULT_PORT);
    char *copy = g_strdup(text);
    curl_free(text);
    return copy;
}

static void add_header(Request *request, const char *prefix, const char *value)
{
    g_autofree char *line = g_strconcat(prefix, value, NULL);
    request->headers = curl_slist_append(request->headers, line);
}

static void set_options(CURL *curl, const NtHttpOptions *options)
{
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "notetrail/" NT_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)TRANSFER_BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)options->stall_seconds);
    curl_easy_setopt(curl, CURLOPT_MAX_SEND_SPEED_LARGE, (curl_off_t)options->upload_rate_bytes);
    if (options->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, options->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

void nt_http_start(NtHttp *http, const char *url, const char *content_type, GBytes *body,
                   gpointer tag)
{
    Request *request = g_new0(Request, 1);
    CURL *curl = request->curl = curl_easy_init();
    request->http = http;
    request->reply = g_new0(NtReply, 1);
    request->reply->tag = tag;
    request->reply->body = g_string_new(NULL);
    request->reply->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    g_autofree char *host = url_part(url, CURLUPART_HOST), *port = url_part(url, CURLUPART_PORT);
    request->origin = g_strjoin(":", host ? host : url, port, NULL);
    set_options(curl, &http->options);
    if (nt_host_is_loopback(host))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (http->options.token)
        add_header(request, "Authorization: Bearer ", http->options.token);
    if (body) {
        request->body = g_bytes_ref(body);
        NtSlice bytes = nt_slice_of_bytes(body);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)bytes.len);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, bytes.len ? (const char *)bytes.data : "");
        add_header(request, "Content-Type: ", content_type);
        add_header(request, "Expect:", "");
    }
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, request->headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, request);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, request->fault);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, request);
    curl_multi_add_handle(http->multi, curl);
    g_ptr_array_add(http->requests, request);

    int running;
    curl_multi_perform(http->multi, &running);
}

guint nt_http_running(const NtHttp *http)
{
    return http->requests->len;
}

static NtReply *finish(NtHttp *http, const CURLMsg *message)
{
    Request *request;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, (char **)&request);
    NtReply *reply = g_steal_pointer(&request->reply);
    CURLcode result = message->data.result;
    if (result != CURLE_OK) {
        const char *cause = *request->fault ? request->fault : curl_easy_strerror(result);
        g_set_error(&reply->error, NT_ERROR, NT_ERROR_UNAVAILABLE, "%s: %s", request->origin,
                    result == CURLE_WRITE_ERROR ? "the reply is too large" : cause);
    }
    curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    struct curl_header *header = NULL;
    while (g_hash_table_size(reply->headers) < HEADERS_MAX &&
           (header = curl_easy_nextheader(request->curl, CURLH_HEADER, -1, header)))
        g_hash_table_insert(reply->headers, g_ascii_strdown(header->name, -1),
                            g_strdup(header->value));
    g_ptr_array_remove_fast(http->requests, request);
    return reply;
}

NtReply *nt_http_wait(NtHttp *http, int timeout_ms)
{
    gint64 deadline_ms = nt_monotonic_ms() + timeout_ms;
    for (;;) {
        int count;
        curl_multi_perform(http->multi, &count);
        const CURLMsg *message = curl_multi_info_read(http->multi, &count);
        if (message)
            return finish(http, message);
        gint64 left_ms = deadline_ms - nt_monotonic_ms();
        if (left_ms <= 0)
            return NULL;
        curl_multi_poll(http->multi, NULL, 0, (int)left_ms, NULL);
    }
}

static NtErrorCode code_of_status(long status)
{
    switch (status) {
    case 400:
        return NT_ERROR_INVALID;
    case 401:
    case 403:
        return NT_ERROR_DENIED;
    case 404:
        return NT_ERROR_NOT_FOUND;
    case 409:
        return NT_ERROR_CONFLICT;
    case 413:
        return NT_ERROR_TOO_LARGE;
    case 429:
        return NT_ERROR_THROTTLED;
    default:
        return NT_ERROR_UNAVAILABLE;
    }
}

gboolean nt_reply_check(const NtReply *reply, GError **error)
{
    if (reply->error) {
        g_propagate_error(error, g_error_copy(reply->error));
        return FALSE;
    }
    if (reply->status / 100 == 2)
        return TRUE;
    g_autoptr(json_t) json = nt_json_parse(nt_slice_of_buffer(reply->body), NULL);
    const char *explanation = nt_json_text(json, "error");
    return nt_fail(error, code_of_status(reply->status), "%s (HTTP %ld)",
                   explanation ? explanation : "the server refused the request", reply->status);
}

void nt_reply_free(NtReply *reply)
{
    g_clear_error(&reply->error);
    g_string_free(reply->body, TRUE);
    g_hash_table_unref(reply->headers);
    g_free(reply);
}

gboolean nt_http_url_check(const char *url, gboolean allow_plain, GError **error)
{
    g_autofree char *scheme = url_part(url, CURLUPART_SCHEME);
    g_autofree char *host = url_part(url, CURLUPART_HOST);
    if (g_strcmp0(scheme, "https") == 0)
        return TRUE;
    if (g_strcmp0(scheme, "http") != 0)
        return nt_fail(error, NT_ERROR_INVALID, "\"%s\" is not an http or https URL", url);
    return allow_plain || nt_host_is_loopback(host) ||
           nt_fail(error, NT_ERROR_INVALID, "\"%s\" would cross the network in clear; use https",
                   url);
}
