#include "lib/base/seal.h"

static GString *signed_text(const json_t *document)
{
    g_autoptr(json_t) rest = json_deep_copy(document);
    json_object_del(rest, "signature");
    GString *text = g_string_new("notetrail document\n");
    nt_json_put(text, rest);
    return text;
}

void nt_json_seal(json_t *document, const NtSigningKey *key)
{
    json_object_set_new(document, "key", nt_json_hex(&key->public_key, sizeof key->public_key));
    g_autoptr(GString) text = signed_text(document);
    guint8 signature[NT_SIGNATURE_BYTES];
    nt_sign(key, nt_slice_of_buffer(text), signature);
    json_object_set_new(document, "signature", nt_json_hex(signature, sizeof signature));
}

gboolean nt_json_seal_holds(const json_t *document)
{
    NtPublicKey key;
    guint8 signature[NT_SIGNATURE_BYTES];
    g_autoptr(GString) text = signed_text(document);
    return nt_unhex(nt_json_text(document, "key"), &key, sizeof key) &&
           nt_unhex(nt_json_text(document, "signature"), signature, sizeof signature) &&
           nt_verify(&key, nt_slice_of_buffer(text), signature);
}
