/* An HTTP(S) client on libcurl that keeps its connections and runs several requests at once.
 * It verifies certificates and follows no redirect. One thread uses one client. */
#pragma once

#include "lib/base/bytes.h"

typedef struct NtHttp NtHttp;

typedef struct {
    const char *ca_file;      /* NULL: the system's authorities */
    const char *token;        /* sent as a bearer token; may be NULL */
    int stall_seconds;        /* give up on a request that moves no byte for this long */
    gint64 upload_rate_bytes; /* a second, for each request; 0: no cap */
    gsize reply_bytes_max;    /* 0: no limit */
} NtHttpOptions;

typedef struct {
    gpointer tag;
    GError *error; /* set if no whole reply came; it names the URL's host and the cause */
    long status;
    GString *body;
    GHashTable *headers; /* lower-case name to value */
} NtReply;

NtHttp *nt_http_new(const NtHttpOptions *options);
/* Abandons the requests that are still running. */
void nt_http_free(NtHttp *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtHttp, nt_http_free)

/* Starts a POST of `body`, which it keeps a reference to, or a GET if `body` is NULL. */
void nt_http_start(NtHttp *http, const char *url, const char *content_type, GBytes *body,
                   gpointer tag);
guint nt_http_running(const NtHttp *http);
/* The next finished request, or NULL after `timeout_ms`. With none running, it sleeps. */
NtReply *nt_http_wait(NtHttp *http, int timeout_ms);

/* TRUE for a 2xx. Otherwise the error holds the status and the server's own explanation. */
gboolean nt_reply_check(const NtReply *reply, GError **error);
void nt_reply_free(NtReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtReply, nt_reply_free)

/* Accepts https, and plain http to loopback only unless `allow_plain`. */
gboolean nt_http_url_check(const char *url, gboolean allow_plain, GError **error);
