/* A browser's login: the token lies in a cookie that scripts cannot read, and a request that
 * changes anything must also carry a proof that another site cannot know. */
#pragma once

#include "sink/http/call.h"

#define NT_SESSION_PROOF_HEADER "Notetrail-CSRF"

/* Cookies do not tell ports apart, so the name does. For g_free(). */
char *nt_session_cookie_name(const NtCall *call);

/* The proof that goes with a token, for g_free(). */
char *nt_session_proof(const char *token);
gboolean nt_session_proof_holds(const char *token, const char *proof);

/* Sets the cookie. An empty token with no lifetime removes it. */
void nt_session_set_cookie(NtCall *call, const char *token, gint64 lifetime_ms);
