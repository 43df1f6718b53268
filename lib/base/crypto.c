#include "lib/base/crypto.h"

#include "lib/base/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sodium.h>

NtDigest nt_digest(NtSlice data)
{
    NtDigest digest;
    crypto_generichash(digest.bytes, sizeof digest.bytes, data.data, data.len, NULL, 0);
    return digest;
}

void nt_random_bytes(void *out, gsize len)
{
    randombytes_buf(out, len);
}

char *nt_hex(const void *data, gsize len)
{
    return sodium_bin2hex(g_malloc(2 * len + 1), 2 * len + 1, data, len);
}

gboolean nt_unhex(const char *text, void *out, gsize len)
{
    return text && strlen(text) == 2 * len &&
           sodium_hex2bin(out, len, text, 2 * len, NULL, NULL, NULL) == 0;
}

void nt_signing_key_generate(NtSigningKey *key)
{
    crypto_sign_keypair(key->public_key.bytes, key->secret);
}

gboolean nt_signing_key_save(const NtSigningKey *key, const char *path, GError **error)
{
    guint8 seed[crypto_sign_SEEDBYTES];
    crypto_sign_ed25519_sk_to_seed(seed, key->secret);
    g_autofree char *text = nt_hex(seed, sizeof seed);
    return nt_secret_save(path, text, error);
}

gboolean nt_signing_key_load(NtSigningKey *key, const char *path, GError **error)
{
    g_autofree char *text = nt_secret_load(path, error);
    if (!text)
        return FALSE;
    guint8 seed[crypto_sign_SEEDBYTES];
    if (!nt_unhex(text, seed, sizeof seed))
        return nt_fail(error, NT_ERROR_INVALID, "%s: not a key file: expected 64 hex digits", path);
    crypto_sign_seed_keypair(key->public_key.bytes, key->secret, seed);
    return TRUE;
}

void nt_sign(const NtSigningKey *key, NtSlice message, guint8 signature[NT_SIGNATURE_BYTES])
{
    crypto_sign_detached(signature, NULL, message.data, message.len, key->secret);
}

gboolean nt_verify(const NtPublicKey *key, NtSlice message,
                   const guint8 signature[NT_SIGNATURE_BYTES])
{
    return crypto_sign_verify_detached(signature, message.data, message.len, key->bytes) == 0;
}

static NtDigest box_key(const NtSigningKey *key)
{
    static const guint8 purpose[] = "notetrail box";
    NtDigest derived;
    crypto_generichash(derived.bytes, sizeof derived, purpose, sizeof purpose, key->secret,
                       sizeof key->secret);
    return derived;
}

GBytes *nt_encrypt(const NtSigningKey *key, NtSlice plain)
{
    gsize len = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES + plain.len;
    guint8 *box = g_malloc(len);
    NtDigest secret = box_key(key);
    nt_random_bytes(box, crypto_secretbox_NONCEBYTES);
    crypto_secretbox_easy(box + crypto_secretbox_NONCEBYTES, plain.data, plain.len, box,
                          secret.bytes);
    return g_bytes_new_take(box, len);
}

GBytes *nt_decrypt(const NtSigningKey *key, NtSlice box, GError **error)
{
    NtCursor in = nt_cursor(box);
    NtSlice nonce = nt_take(&in, crypto_secretbox_NONCEBYTES);
    NtDigest secret = box_key(key);
    g_autofree guint8 *plain = g_malloc(box.len);
    if (in.left >= crypto_secretbox_MACBYTES && !in.failed &&
        crypto_secretbox_open_easy(plain, in.at, in.left, nonce.data, secret.bytes) == 0)
        return g_bytes_new_take(g_steal_pointer(&plain), in.left - crypto_secretbox_MACBYTES);
    g_set_error(error, NT_ERROR, NT_ERROR_CORRUPT,
                "stored data is damaged, or of another sink key");
    return NULL;
}

char *nt_token_generate(void)
{
    guint8 secret[24];
    nt_random_bytes(secret, sizeof secret);
    return nt_hex(secret, sizeof secret);
}

char *nt_token_digest(const char *token)
{
    NtDigest digest = nt_digest(nt_slice_of_text(token));
    return nt_hex(&digest, sizeof digest);
}

gboolean nt_secret_save(const char *path, const char *text, GError **error)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    return g_file_set_contents_full(
        path, line, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

char *nt_secret_load(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
#ifdef G_OS_UNIX
    if (status.st_mode & 077) {
        g_set_error(error, NT_ERROR, NT_ERROR_DENIED,
                    "%s: other users can reach this secret; run chmod 600 on it", path);
        return NULL;
    }
#endif
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? g_strstrip(text) : NULL;
}
