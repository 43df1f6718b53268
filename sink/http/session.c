#include "sink/http/session.h"

#include <sodium.h>

char *nt_session_cookie_name(const NtCall *call)
{
    return g_strdup_printf("notetrail-%u", call->sink->config->http_port);
}

char *nt_session_proof(const char *token)
{
    g_autofree char *labelled = g_strconcat("csrf ", token, NULL);
    return nt_token_digest(labelled);
}

gboolean nt_session_proof_holds(const char *token, const char *proof)
{
    g_autofree char *expected = nt_session_proof(token);
    return proof && strlen(proof) == strlen(expected) &&
           sodium_memcmp(proof, expected, strlen(expected)) == 0;
}

void nt_session_set_cookie(NtCall *call, const char *token, gint64 lifetime_ms)
{
    g_autofree char *name = nt_session_cookie_name(call);
    json_object_set_new(call->headers, "Set-Cookie",
                        json_sprintf("%s=%s; Path=/v1; Max-Age=%ld; HttpOnly; SameSite=Strict%s",
                                     name, token, (long)(lifetime_ms / 1000),
                                     call->sink->config->tls_key ? "; Secure" : ""));
}
