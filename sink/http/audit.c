#include "sink/http/audit.h"

enum {
    TEXT_BYTES_MAX = 1000,
    STRANGER_TEXT_BYTES_MAX = 100,
};

static json_t *clipped(const char *text, gsize bytes_max)
{
    g_autofree char *start = g_strndup(text, MIN(strlen(text), bytes_max));
    return nt_json_string(start);
}

/* A refused call's handler never ran, so its card number is still whole. */
static const char *shown_of(const char *name, const json_t *value)
{
    gsize len = json_string_length(value);
    return json_string_value(value) + (g_str_equal(name, "card") ? len - MIN(len, 4) : 0);
}

gboolean nt_call_audit(NtCall *call, guint status, const GError *fault, GError **error)
{
    const NtRoute *route = call->route;
    if (!call->is_audited)
        return TRUE;
    gsize bytes_max = call->user ? TEXT_BYTES_MAX : STRANGER_TEXT_BYTES_MAX;
    g_autoptr(json_t) entry =
        json_pack("{ss* ss ss++ si}", "user", nt_json_text(call->user, "name"), "address",
                  call->address, "route", route->method, " ", route->path, "status", (int)status);
    json_t *parameters = json_object(), *counts = json_object(), *value;
    const char *name;
    json_object_foreach (call->parameters, name, value)
        json_object_set_new(parameters, name, clipped(shown_of(name, value), bytes_max));
    json_object_foreach (call->summary, name, value)
        if (!fault && json_is_integer(value))
            json_object_set(counts, name, value);
    json_object_set_new(entry, "parameters", parameters);
    json_object_set_new(entry, "counts", counts);
    if (json_object_size(call->facts))
        json_object_set(entry, "facts", call->facts);
    if (fault)
        json_object_set_new(entry, "error", clipped(fault->message, bytes_max));
    /* The digest of a password could be guessed at. */
    if (call->body->len && !call->body_is_secret) {
        NtDigest digest = nt_digest(nt_slice_of_buffer(call->body));
        json_object_set_new(entry, "body_digest", nt_json_hex(&digest, sizeof digest));
    }
    return nt_audit_log_append(call->sink->audit_log, entry, error);
}
