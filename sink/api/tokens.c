#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/note/normal.h"
#include "sink/access/lockout.h"
#include "sink/api/routes.h"

enum {
    ID_DIGITS = 12, /* of the digest */
    LABEL_BYTES_MAX = 100,
    DAYS_MAX = 3650,
};

/* Those that the caller may see, and that work or would once their user is enabled again. */
static json_t *list_tokens(NtCall *call, GError **error)
{
    NtStore *store = call->sink->tables->store;
    g_autoptr(json_t) users = nt_registry_by_name(store, NT_KIND_USER, error);
    g_autoptr(json_t) all = users ? nt_registry_list(store, NT_KIND_TOKEN, error) : NULL;
    json_t *shown = all ? json_array() : NULL;
    for (gsize i = 0; i < json_array_size(all); i++) {
        json_t *grant = json_array_get(all, i);
        g_autoptr(json_t) device = nt_device_of_grant(grant);
        if (device)
            json_object_set(grant, "user", json_object_get(device, "name"));
        const char *name = nt_json_text(grant, "user");
        json_t *user = device ? device : json_object_get(users, name);
        json_object_del(user, "disabled");
        if (!nt_token_works(grant, user) || (nt_user_role(call->user) < NT_ROLE_ADMINISTRATOR &&
                                             !g_str_equal(name, nt_json_text(call->user, "name"))))
            continue;
        json_object_set_new(grant, "id",
                            json_sprintf("%.*s", ID_DIGITS, nt_json_text(grant, "digest")));
        json_array_append(shown, grant);
    }
    return shown;
}

static gboolean answer_tokens(NtCall *call, GError **error)
{
    static const char *const columns[] = {"user", "id", "label", "created", "expires", NULL};
    g_autoptr(json_t) tokens = list_tokens(call, error);
    return tokens && nt_call_answer_entries(call, columns, tokens, error);
}

static gboolean grant_to_user(NtCall *call, json_t *grant, GError **error)
{
    const char *name = nt_call_text(call, "user");
    name = name ? name : nt_json_text(call->user, "name");
    g_autoptr(json_t) user = NULL;
    if (!nt_registry_get(call->sink->tables->store, NT_KIND_USER, name, &user, error))
        return FALSE;
    if (!user || nt_json_true(user, "disabled"))
        return nt_fail(error, NT_ERROR_NOT_FOUND, "there is no enabled user \"%.64s\"", name);
    json_object_set_new(grant, "user", json_string(name));
    return TRUE;
}

static gboolean grant_to_device(NtCall *call, json_t *grant, GError **error)
{
    if (nt_call_text(call, "user"))
        return nt_fail(error, NT_ERROR_INVALID, "a token is for a user or a device, not both");
    g_autoptr(GString) scratch = g_string_new(NULL);
    NtSlice device = nt_slice_of_text(nt_call_text(call, "device"));
    if (!nt_text_normalise(NT_TEXT_DEVICE, device, scratch, &device, error)) {
        g_prefix_error(error, "device: ");
        return FALSE;
    }
    if (device.len == 0)
        return nt_fail(error, NT_ERROR_INVALID, "a device's name is empty");
    json_object_set_new(grant, "device", json_stringn((const char *)device.data, device.len));
    return TRUE;
}

static gboolean answer_create(NtCall *call, GError **error)
{
    const char *label = nt_call_required(call, "label", error);
    guint64 days = 0;
    if (!label || !nt_call_number(call, "days", 1, DAYS_MAX, &days, error))
        return FALSE;
    if (strlen(label) > LABEL_BYTES_MAX)
        return nt_fail(error, NT_ERROR_INVALID, "a label has at most %d bytes", LABEL_BYTES_MAX);

    json_int_t expires_ms = days ? nt_now_ms() + (gint64)days * (G_TIME_SPAN_DAY / 1000) : 0;
    g_autoptr(json_t) grant = json_pack("{ss sI}", "label", label, "expires", expires_ms);
    if (!(nt_call_text(call, "device") ? grant_to_device : grant_to_user)(call, grant, error))
        return FALSE;
    g_autofree char *token = nt_token_issue(call->sink->directory, grant, error);
    if (!token)
        return FALSE;
    g_autoptr(json_t) answer =
        json_pack("{ss ss#}", "token", token, "id", nt_json_text(grant, "digest"), ID_DIGITS);
    nt_call_note(call, "id", json_incref(json_object_get(answer, "id")));
    nt_call_answer_json(call, answer);
    return TRUE;
}

static gboolean answer_revoke(NtCall *call, GError **error)
{
    const char *id = nt_call_required(call, "id", error);
    if (id && strlen(id) != ID_DIGITS) {
        json_object_del(call->parameters, "id"); /* it may be a token itself */
        return nt_fail(error, NT_ERROR_INVALID, "an id has %d digits; \"tokens\" lists them",
                       ID_DIGITS);
    }
    g_autoptr(json_t) tokens = id ? list_tokens(call, error) : NULL;
    if (!tokens)
        return FALSE;
    g_autoptr(json_t) changes = json_pack("{sb}", "revoked", TRUE);
    for (gsize i = 0; i < json_array_size(tokens); i++) {
        const json_t *grant = json_array_get(tokens, i);
        if (g_str_equal(id, nt_json_text(grant, "id")))
            return nt_change_without_lockout(call->sink, NT_KIND_TOKEN,
                                             nt_json_text(grant, "digest"), changes, error) &&
                   nt_call_say(call, "Revoked token %s.", id);
    }
    return nt_fail(error, NT_ERROR_NOT_FOUND, "no working token has the id \"%s\"", id);
}

const NtRoute nt_tokens_routes[] = {
    {"GET", "/v1/tokens", NT_ROLE_TELLER, answer_tokens, "format", 0},
    {"POST", "/v1/tokens/create", NT_ROLE_ADMINISTRATOR, answer_create, "label user device days",
     0},
    {"POST", "/v1/tokens/revoke", NT_ROLE_TELLER, answer_revoke, "id", 0},
    {0},
};
