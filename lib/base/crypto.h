/* Digests (BLAKE2b), signing keys (Ed25519) and the files that hold secrets. */
#pragma once

#include "lib/base/bytes.h"

enum {
    NT_DIGEST_BYTES = 32,
    NT_PUBLIC_KEY_BYTES = 32,
    NT_SIGNATURE_BYTES = 64,
};

typedef struct {
    guint8 bytes[NT_DIGEST_BYTES];
} NtDigest;

typedef struct {
    guint8 bytes[NT_PUBLIC_KEY_BYTES];
} NtPublicKey;

typedef struct {
    NtPublicKey public_key;
    guint8 secret[64];
} NtSigningKey;

NtDigest nt_digest(NtSlice data);
void nt_random_bytes(void *out, gsize len);

/* Lower-case hexadecimal, for g_free(). */
char *nt_hex(const void *data, gsize len);
/* FALSE unless `text` is the hexadecimal of exactly `len` bytes. */
gboolean nt_unhex(const char *text, void *out, gsize len);

void nt_signing_key_generate(NtSigningKey *key);
gboolean nt_signing_key_save(const NtSigningKey *key, const char *path, GError **error);
gboolean nt_signing_key_load(NtSigningKey *key, const char *path, GError **error);

void nt_sign(const NtSigningKey *key, NtSlice message, guint8 signature[NT_SIGNATURE_BYTES]);
gboolean nt_verify(const NtPublicKey *key, NtSlice message,
                   const guint8 signature[NT_SIGNATURE_BYTES]);

/* Encrypts under a key derived from `key`, for what must wait in the store but not be read there.
 * The caller frees the result. */
GBytes *nt_encrypt(const NtSigningKey *key, NtSlice plain);
/* The caller frees the result. */
GBytes *nt_decrypt(const NtSigningKey *key, NtSlice box, GError **error);

/* A new bearer token, and the hexadecimal digest by which a sink knows one. Both for g_free(). */
char *nt_token_generate(void);
char *nt_token_digest(const char *token);

/* Writes one line, durably, to a file that only its owner can read. */
gboolean nt_secret_save(const char *path, const char *text, GError **error);
/* The file's line, for g_free(). Refuses a file that other users can read. */
char *nt_secret_load(const char *path, GError **error);
