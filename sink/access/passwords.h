/* Argon2id passwords, and the throttle on guessing them. Any thread may call; only a few hashes
 * run at once, and a caller who waits too long for a turn gets NT_ERROR_UNAVAILABLE. */
#pragma once

#include "sink/shared/sink.h"

/* Whether it may become a password. The message never quotes it. */
gboolean nt_password_check(const char *password, GError **error);

/* Gives `user`, or changes for one, the members "password" and "stamp". A new stamp ends logins. */
gboolean nt_password_set(json_t *user, const char *password, GError **error);

/* The user's entry, as the store has it now. It fails with NT_ERROR_DENIED, or NT_ERROR_THROTTLED
 * after too many tries, in the same way and time whether or not there is such a user. The caller
 * frees the result. */
json_t *nt_password_verify(NtSink *sink, const char *name, const char *password, GError **error);

/* Lifts the throttle from a name. */
gboolean nt_password_forgive(NtSink *sink, const char *name, GError **error);
