#include "tools/cli/devices_url.h"

char *nt_devices_url(const NtRun *run, const json_t *sink, GError **error)
{
    const char *given = nt_run_option(run, "url");
    given = given ? given : nt_json_text(sink, "devices_url");
    int port = (int)nt_json_int(sink, "devices_port");
    if (given || !port) {
        given = given ? given : run->client->url;
        return nt_http_url_check(given, FALSE, error) ? g_strdup(given) : NULL;
    }
    g_autoptr(GUri) own = g_uri_parse(run->client->url, G_URI_FLAGS_NONE, error);
    return own ? g_uri_join(G_URI_FLAGS_NONE, g_uri_get_scheme(own), NULL, g_uri_get_host(own),
                            port, "", NULL, NULL)
               : NULL;
}
