/* The certificate chain and key that the sink shows in a TLS handshake. Threads may share one. */
#pragma once

#include <glib.h>
#include <gnutls/abstract.h>

enum {
    NT_TLS_CHAIN_MAX = 16
};

typedef struct {
    gnutls_pcert_st chain[NT_TLS_CHAIN_MAX];
    unsigned length;
    gnutls_privkey_t key;
    gint64 valid_from, valid_until; /* seconds since 1970 */
} NtTlsIdentity;

NtTlsIdentity *nt_tls_identity_new(void);
void nt_tls_identity_free(NtTlsIdentity *identity);

/* Both take PEM files. The chain comes first, and the key must be that of its first certificate. */
gboolean nt_tls_identity_load_chain(NtTlsIdentity *identity, const char *path, GError **error);
gboolean nt_tls_identity_load_key(NtTlsIdentity *identity, const char *path, GError **error);

/* Fails if the certificate has expired, or is not valid yet. */
gboolean nt_tls_identity_check_dates(const NtTlsIdentity *identity, GError **error);
