/* What users do to their own account. */
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "sink/access/lockout.h"
#include "sink/access/passwords.h"
#include "sink/api/routes.h"
#include "sink/http/session.h"

static json_t *verify_from_address(NtCall *call, const char *name, const char *password,
                                   GError **error)
{
    NtSink *sink = call->sink;
    if (nt_limiter_add(sink->logins, call->address, 1) > sink->config->failed_logins_per_minute) {
        nt_limiter_add(sink->logins, call->address, -1);
        g_set_error(error, NT_ERROR, NT_ERROR_THROTTLED,
                    "too many failed logins from this address; wait a minute");
        return NULL;
    }
    json_t *user = nt_password_verify(sink, name, password ? password : "", error);
    if (user)
        nt_limiter_add(sink->logins, call->address, -1);
    return user;
}

static gboolean answer_login(NtCall *call, GError **error)
{
    g_autoptr(json_t) body = nt_call_secret_body(call, NULL), known = NULL;
    const char *name = nt_json_text(body, "user"), *password = nt_json_text(body, "password");
    if (!name || !password)
        return nt_fail(error, NT_ERROR_INVALID, "expected a JSON object with user and password");
    gboolean is_session = FALSE;
    if (!nt_call_flag(call, "session", &is_session, error))
        return FALSE;
    /* Another site's form cannot set a header, so it cannot log a browser in as someone else. */
    if (is_session && !call->proof)
        return nt_fail(error, NT_ERROR_DENIED,
                       "a session needs the " NT_SESSION_PROOF_HEADER " header");
    /* An unknown name may be a password typed in the wrong place. */
    nt_call_note(call, "login", json_null());
    if (!nt_registry_get(call->sink->tables->store, NT_KIND_USER, name, &known, error))
        return FALSE;
    if (known)
        nt_call_note(call, "login", json_string(name));
    if (!(call->user = verify_from_address(call, name, password, error)))
        return FALSE;

    json_int_t expires_ms = nt_now_ms() + call->sink->config->login_ms;
    g_autoptr(json_t) grant = json_pack("{ss ss sI ss*}", "user", name, "label", "login", "expires",
                                        expires_ms, "stamp", nt_json_text(call->user, "stamp"));
    g_autofree char *token = nt_token_issue(call->sink->directory, grant, error);
    if (!token)
        return FALSE;
    if (is_session)
        nt_session_set_cookie(call, token, call->sink->config->login_ms);
    g_autoptr(json_t) answer = json_pack("{ss* ss sI}", "token", is_session ? NULL : token, "role",
                                         nt_json_text(call->user, "role"), "expires", expires_ms);
    nt_call_answer_json(call, answer);
    return TRUE;
}

static gboolean answer_logout(NtCall *call, GError **error)
{
    g_autofree char *digest = nt_token_digest(call->token);
    g_autoptr(json_t) changes = json_pack("{sb}", "revoked", TRUE);
    nt_session_set_cookie(call, "", 0);
    return nt_change_without_lockout(call->sink, NT_KIND_TOKEN, digest, changes, error) &&
           nt_call_say(call, "Logged out.");
}

static gboolean answer_me(NtCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(json_t) answer = json_pack("{ss ss sb}", "user", nt_json_text(call->user, "name"),
                                         "role", nt_json_text(call->user, "role"), "has_password",
                                         nt_json_text(call->user, "password") != NULL);
    g_autofree char *proof = nt_session_proof(call->token);
    json_object_set_new(answer, "csrf", json_string(proof));
    char now[NT_TIME_TEXT_BYTES];
    nt_time_format(nt_now_ms(), nt_time_zone_offset_minutes(call->sink->config->zone, nt_now_ms()),
                   now);
    json_object_set_new(answer, "time", json_string(now));
    nt_call_answer_json(call, answer);
    return TRUE;
}

static gboolean answer_password(NtCall *call, GError **error)
{
    const char *name = nt_json_text(call->user, "name");
    g_autoptr(json_t) body = nt_call_secret_body(call, error), changes = json_object();
    g_autoptr(json_t) proven = NULL;
    if (!body || !nt_password_check(nt_json_text(body, "password"), error))
        return FALSE;
    if (nt_json_text(call->user, "password") &&
        !(proven = verify_from_address(call, name, nt_json_text(body, "current"), error)))
        return FALSE;
    return nt_password_set(changes, nt_json_text(body, "password"), error) &&
           nt_directory_update(call->sink->directory, NT_KIND_USER, name, changes, error) &&
           nt_call_say(call, "Changed the password of %s, and ended that user's logins.", name);
}

const NtRoute nt_login_routes[] = {
    {"POST", "/v1/login", NT_ROLE_NOBODY, answer_login, "session", NT_SECRET_BODY_BYTES_MAX},
    {"POST", "/v1/logout", NT_ROLE_TELLER, answer_logout, "", 0},
    {"GET", "/v1/me", NT_ROLE_TELLER, answer_me, "", 0},
    {"POST", "/v1/password", NT_ROLE_TELLER, answer_password, "", NT_SECRET_BODY_BYTES_MAX},
    {0},
};
