#include "sink/http/scrape.h"

#include "lib/base/error.h"
#include "lib/base/net.h"
#include "sink/shared/meters.h"

static gboolean is_local(const NtCall *call, struct MHD_Connection *connection)
{
    static const char *const proxy_marks[] = {"Forwarded", "X-Forwarded-For", "X-Real-IP", "Via"};
    static const char mapped[] = "::ffff:"; /* how a listener on "::" shows IPv4 peers */
    for (guint i = 0; i < G_N_ELEMENTS(proxy_marks); i++)
        if (MHD_lookup_connection_value(connection, MHD_HEADER_KIND, proxy_marks[i]))
            return FALSE;
    return nt_host_is_loopback(call->address +
                               (g_str_has_prefix(call->address, mapped) ? strlen(mapped) : 0));
}

/* Digests are compared, so that the time taken says nothing of the token. */
static gboolean is_same_token(const char *given, const char *wanted)
{
    g_autofree char *first = nt_token_digest(given), *second = nt_token_digest(wanted);
    return g_str_equal(first, second);
}

gboolean nt_scrape_admit(NtCall *call, struct MHD_Connection *connection, GError **error)
{
    const char *wanted = call->sink->config->metrics_token;
    if (wanted && !(call->token && is_same_token(call->token, wanted)))
        return nt_fail(error, NT_ERROR_DENIED, "this request needs metrics.token_file's token");
    if (!wanted && !is_local(call, connection))
        return nt_fail(error, NT_ERROR_DENIED,
                       "without metrics.token_file, only the sink's own machine may read metrics");
    return TRUE;
}
