#include "sink/access/passwords.h"

#include "lib/base/error.h"
#include "lib/base/program.h"

#include <sodium.h>

enum {
    CHARACTERS_MIN = 10,
    BYTES_MAX = 1000,
    HASHES_AT_ONCE = 2, /* of 64 MiB each */
    TURN_WAIT_SECONDS = 20,
    ATTEMPTS_MAX = 10,
    ATTEMPTS_PERIOD_MINUTES = 15,
};

static GMutex lock;
static GCond turn_ended;
static guint hashes_running;

static gboolean take_turn(void)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    gint64 deadline = g_get_monotonic_time() + TURN_WAIT_SECONDS * G_TIME_SPAN_SECOND;
    while (hashes_running == HASHES_AT_ONCE)
        if (!g_cond_wait_until(&turn_ended, &lock, deadline))
            return FALSE;
    hashes_running++;
    return TRUE;
}

static void end_turn(void)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    hashes_running--;
    g_cond_signal(&turn_ended);
}

/* Checks `password` against `held`, or with none, hashes it into `made`. */
static gboolean run_argon2(const char *password, const char *held, char *made, gboolean *matches,
                           GError **error)
{
    g_autofree char *composed = g_utf8_normalize(password, -1, G_NORMALIZE_NFC);
    if (!take_turn())
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink is busy with other passwords");
    *matches = held && crypto_pwhash_argon2id_str_verify(held, composed, strlen(composed)) == 0;
    gboolean ran =
        held || crypto_pwhash_argon2id_str(made, composed, strlen(composed),
                                           crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                           crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE) == 0;
    end_turn();
    return ran || nt_fail(error, NT_ERROR_UNAVAILABLE, "no memory to hash a password");
}

gboolean nt_password_check(const char *password, GError **error)
{
    return (password && g_utf8_strlen(password, -1) >= CHARACTERS_MIN &&
            strlen(password) <= BYTES_MAX) ||
           nt_fail(error, NT_ERROR_INVALID,
                   "a password needs at least %d characters, and at most %d bytes", CHARACTERS_MIN,
                   BYTES_MAX);
}

gboolean nt_password_set(json_t *user, const char *password, GError **error)
{
    char hash[crypto_pwhash_argon2id_STRBYTES];
    gboolean matches;
    if (!nt_password_check(password, error) || !run_argon2(password, NULL, hash, &matches, error))
        return FALSE;
    g_autofree char *stamp = nt_token_generate();
    json_object_set_new(user, "password", json_string(hash));
    json_object_set_new(user, "stamp", json_string(stamp));
    return TRUE;
}

/* Names share 65,536 counters, so invented ones cannot fill the disk. Without the key, nobody can
 * tell which names share one. */
static gboolean edit_attempts(NtSink *sink, const char *name, NtEditFunc edit, GError **error)
{
    guint8 key[crypto_shorthash_KEYBYTES], hash[crypto_shorthash_BYTES];
    crypto_kdf_derive_from_key(key, sizeof key, 1, "attempts", sink->config->key.secret);
    crypto_shorthash(hash, (const guint8 *)name, strlen(name), key);
    g_autofree char *counter = nt_hex(hash, 2);
    return nt_registry_edit(sink->tables->store, NT_KIND_LOGIN_ATTEMPTS, counter, edit, NULL,
                            error);
}

static gboolean count_attempt(json_t *entry, gpointer user_data G_GNUC_UNUSED, GError **error)
{
    gint64 now_ms = nt_now_ms(), count = nt_json_int(entry, "count");
    if (count == 0 || ABS(now_ms - nt_json_int(entry, "time")) > ATTEMPTS_PERIOD_MINUTES * 60000L) {
        json_object_set_new(entry, "time", json_integer(now_ms));
        count = 0;
    }
    json_object_set_new(entry, "count", json_integer(count + 1));
    return count < ATTEMPTS_MAX ||
           nt_fail(error, NT_ERROR_THROTTLED,
                   "too many wrong passwords for this name; wait up to %d minutes",
                   ATTEMPTS_PERIOD_MINUTES);
}

static gboolean forget_attempts(json_t *entry, gpointer user_data G_GNUC_UNUSED,
                                GError **error G_GNUC_UNUSED)
{
    return json_object_clear(entry) == 0;
}

gboolean nt_password_forgive(NtSink *sink, const char *name, GError **error)
{
    return edit_attempts(sink, name, forget_attempts, error);
}

json_t *nt_password_verify(NtSink *sink, const char *name, const char *password, GError **error)
{
    g_autoptr(json_t) user = NULL;
    char unused[crypto_pwhash_argon2id_STRBYTES];
    gboolean matches = FALSE;
    /* Counted first, so that guesses made at once cannot pass the limit. */
    if (!edit_attempts(sink, name, count_attempt, error) ||
        !nt_registry_get(sink->tables->store, NT_KIND_USER, name, &user, error) ||
        !run_argon2(password, nt_json_text(user, "password"), unused, &matches, error))
        return NULL;
    if (!matches || nt_json_true(user, "disabled")) {
        g_set_error(error, NT_ERROR, NT_ERROR_DENIED, "the name or the password is wrong");
        return NULL;
    }
    return nt_password_forgive(sink, name, error) ? g_steal_pointer(&user) : NULL;
}
