#include "tools/cli/client.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/note/timestamp.h"

/* The sink answers only once it has the whole result, which a scan of a large store takes long to
 * get. It gives up by itself when its store stalls. */
enum {
    STALL_SECONDS = 3600
};

NtClient *nt_client_open(const char *config_path, gboolean needs_token, GError **error)
{
    g_autoptr(NtClient) client = g_new0(NtClient, 1);
    NtConfig *config = client->config = nt_config_load(config_path, error);
    if (!config)
        return NULL;
    g_autoptr(GError) bad_url = NULL, bad_zone = NULL;
    client->url = nt_config_text(config, "url", "http://127.0.0.1:8470");
    if (!nt_http_url_check(client->url, FALSE, &bad_url))
        nt_config_reject(config, "url", "%s", bad_url->message);
    client->zone = nt_time_zone_load(nt_config_text(config, "time_zone", "UTC"), &bad_zone);
    if (bad_zone)
        nt_config_reject(config, "time_zone", "%s", bad_zone->message);
    client->device = nt_config_text(config, "device", "import");
    client->token_file = nt_config_path(config, "token_file", "client.token");
    client->ca_file = nt_config_path(config, "ca_file", NULL);
    if (!nt_config_finish(config, error))
        return NULL;

    gboolean has_token = g_file_test(client->token_file, G_FILE_TEST_EXISTS);
    if (needs_token && !has_token) {
        g_set_error(error, NT_ERROR, NT_ERROR_DENIED,
                    "%s does not exist; \"notetrail login USER\" writes it", client->token_file);
        return NULL;
    }
    g_autofree char *token = has_token ? nt_secret_load(client->token_file, error) : NULL;
    if (has_token && !token)
        return NULL;
    NtHttpOptions options = {
        .ca_file = client->ca_file, .token = token, .stall_seconds = STALL_SECONDS};
    client->http = nt_http_new(&options);
    return g_steal_pointer(&client);
}

void nt_client_free(NtClient *client)
{
    g_clear_pointer(&client->http, nt_http_free);
    g_clear_pointer(&client->zone, g_time_zone_unref);
    g_clear_pointer(&client->config, nt_config_free);
    g_free(client);
}

void nt_client_start(NtClient *client, const char *path, json_t *parameters, GBytes *body,
                     gpointer tag)
{
    g_autoptr(GString) url = g_string_new(client->url);
    g_string_append(url, path + g_str_has_suffix(client->url, "/"));
    const char *name;
    json_t *value;
    char separator = '?';
    json_object_foreach (parameters, name, value) {
        g_string_append_printf(url, "%c%s=", separator, name);
        g_string_append_uri_escaped(url, json_string_value(value), NULL, FALSE);
        separator = '&';
    }
    nt_http_start(client->http, url->str, "application/octet-stream", body, tag);
}

NtReply *nt_client_wait(NtClient *client, GError **error)
{
    g_assert(nt_http_running(client->http) > 0);
    g_autoptr(NtReply) reply = NULL;
    while (!reply)
        reply = nt_http_wait(client->http, 1000);
    return nt_reply_check(reply, error) ? g_steal_pointer(&reply) : NULL;
}

NtReply *nt_client_call(NtClient *client, const char *path, json_t *parameters, GBytes *body,
                        GError **error)
{
    nt_client_start(client, path, parameters, body, NULL);
    return nt_client_wait(client, error);
}

json_t *nt_client_post(NtClient *client, const char *path, json_t *parameters, const json_t *body,
                       GError **error)
{
    g_autoptr(GBytes) bytes = body ? nt_json_bytes(body) : g_bytes_new(NULL, 0);
    g_autoptr(NtReply) reply = nt_client_call(client, path, parameters, bytes, error);
    return reply ? nt_json_parse(nt_slice_of_buffer(reply->body), error) : NULL;
}

json_t *nt_reply_summary(const NtReply *reply)
{
    const char *text = g_hash_table_lookup(reply->headers, "notetrail-summary");
    json_t *summary = nt_json_parse(nt_slice_of_text(text), NULL);
    return summary ? summary : json_object();
}
