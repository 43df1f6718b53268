/* The CLI's connection to a sink, set up from client.conf. */
#pragma once

#include "lib/base/config.h"
#include "lib/base/json.h"
#include "lib/http/client.h"

typedef struct {
    NtConfig *config; /* owns the texts */
    const char *url, *token_file;
    const char *ca_file; /* NULL: the system's authorities */
    const char *device;  /* of imported records that name none */
    GTimeZone *zone;     /* of imported times that have no offset */
    NtHttp *http;
} NtClient;

NtClient *nt_client_open(const char *config_path, gboolean needs_token, GError **error);
void nt_client_free(NtClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtClient, nt_client_free)

/* Starts a POST of `body`, or a GET if it is NULL. `parameters` is optional: name to text. */
void nt_client_start(NtClient *client, const char *path, json_t *parameters, GBytes *body,
                     gpointer tag);
/* Waits for a request that was started. Any answer but success is an error. */
NtReply *nt_client_wait(NtClient *client, GError **error);
/* Both of the above. */
NtReply *nt_client_call(NtClient *client, const char *path, json_t *parameters, GBytes *body,
                        GError **error);
/* Posts an optional JSON body, and returns the JSON object that answers it. The caller frees the
 * result. */
json_t *nt_client_post(NtClient *client, const char *path, json_t *parameters, const json_t *body,
                       GError **error);

/* The reply's Notetrail-Summary, or an empty object. The caller frees the result. */
json_t *nt_reply_summary(const NtReply *reply);
