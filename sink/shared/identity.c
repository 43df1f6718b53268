#include "sink/shared/identity.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/base/program.h"

NtTlsIdentity *nt_tls_identity_new(void)
{
    NtTlsIdentity *identity = g_new0(NtTlsIdentity, 1);
    gnutls_privkey_init(&identity->key);
    return identity;
}

void nt_tls_identity_free(NtTlsIdentity *identity)
{
    for (unsigned i = 0; i < identity->length; i++)
        gnutls_pcert_deinit(&identity->chain[i]);
    gnutls_privkey_deinit(identity->key);
    g_free(identity);
}

static gnutls_datum_t datum_of(char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

gboolean nt_tls_identity_load_chain(NtTlsIdentity *identity, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return FALSE;
    gnutls_datum_t pem = datum_of(text);
    unsigned length = NT_TLS_CHAIN_MAX;
    int status = gnutls_pcert_list_import_x509_raw(
        identity->chain, &length, &pem, GNUTLS_X509_FMT_PEM,
        GNUTLS_X509_CRT_LIST_SORT | GNUTLS_X509_CRT_LIST_IMPORT_FAIL_IF_EXCEED);
    gnutls_x509_crt_t own = NULL;
    if (status >= 0) {
        identity->length = length;
        status = gnutls_pcert_export_x509(identity->chain, &own);
    }
    if (status < 0)
        return nt_fail(error, NT_ERROR_INVALID, "%s is not a PEM certificate: %s", path,
                       gnutls_strerror(status));
    identity->valid_from = gnutls_x509_crt_get_activation_time(own);
    identity->valid_until = gnutls_x509_crt_get_expiration_time(own);
    gnutls_x509_crt_deinit(own);
    return TRUE;
}

static gboolean key_fits(const NtTlsIdentity *identity)
{
    guint8 of_key[32] = {0}, of_certificate[32] = {0};
    gnutls_pubkey_t public_half;
    gnutls_pubkey_init(&public_half);
    gboolean known = gnutls_pubkey_import_privkey(public_half, identity->key, 0, 0) >= 0 &&
                     gnutls_pubkey_get_key_id(public_half, GNUTLS_KEYID_USE_SHA256, of_key,
                                              &(size_t){sizeof of_key}) >= 0 &&
                     gnutls_pubkey_get_key_id(identity->chain[0].pubkey, GNUTLS_KEYID_USE_SHA256,
                                              of_certificate, &(size_t){sizeof of_key}) >= 0;
    gnutls_pubkey_deinit(public_half);
    return known && memcmp(of_key, of_certificate, sizeof of_key) == 0;
}

gboolean nt_tls_identity_load_key(NtTlsIdentity *identity, const char *path, GError **error)
{
    g_autofree char *text = nt_secret_load(path, error);
    if (!text)
        return FALSE;
    gnutls_datum_t pem = datum_of(text);
    int status = gnutls_privkey_import_x509_raw(identity->key, &pem, GNUTLS_X509_FMT_PEM, NULL, 0);
    if (status < 0)
        return nt_fail(error, NT_ERROR_INVALID, "%s is not a PEM key without a password: %s", path,
                       gnutls_strerror(status));
    return key_fits(identity) ||
           nt_fail(error, NT_ERROR_INVALID, "%s is not the key of the first certificate", path);
}

gboolean nt_tls_identity_check_dates(const NtTlsIdentity *identity, GError **error)
{
    gint64 now = nt_now_ms() / 1000;
    gboolean early = now < identity->valid_from;
    if (!early && now <= identity->valid_until)
        return TRUE;
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc(early ? identity->valid_from : identity->valid_until);
    g_autofree char *text = g_date_time_format_iso8601(time);
    return nt_fail(error, NT_ERROR_INVALID, "the certificate %s %s",
                   early ? "is not valid before" : "expired at", text);
}
