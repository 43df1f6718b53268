#include "lib/block/envelope.h"

#include "lib/base/error.h"

#define MAGIC "NTRL"

enum {
    ENVELOPE_VERSION = 1,
    MAGIC_BYTES = sizeof MAGIC - 1,
};

gboolean nt_agent_name_check(const char *name, GError **error)
{
    gsize len = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-");
    if (g_ascii_isalnum(name[0]) && name[len] == '\0' && len <= NT_AGENT_NAME_MAX)
        return TRUE;
    return nt_fail(error, NT_ERROR_INVALID,
                   "an agent's name is 1 to %d ASCII letters, digits, dots, hyphens or "
                   "underscores, and starts with a letter or digit",
                   NT_AGENT_NAME_MAX);
}

/* The content is hashed once, for the signature and the receipt alike. */
static GString *signed_message(NtSlice head, const NtDigest *digest)
{
    GString *message = g_string_new(NULL);
    nt_put_slice(message, head);
    nt_put(message, digest, sizeof *digest);
    return message;
}

GBytes *nt_envelope_seal(const NtEnvelope *envelope, const NtSigningKey *key)
{
    GString *sealed = g_string_sized_new(envelope->content.len + 256);
    nt_put(sealed, MAGIC, MAGIC_BYTES);
    nt_put_byte(sealed, ENVELOPE_VERSION);
    nt_put_byte(sealed, (guint8)envelope->kind);
    nt_put_sized(sealed, nt_slice_of_text(envelope->agent));
    nt_put(sealed, &envelope->stream, sizeof envelope->stream);
    nt_put_be(sealed, envelope->number, 8);
    nt_put_be(sealed, envelope->content.len, 4);

    NtDigest digest = nt_digest(envelope->content);
    g_autoptr(GString) message = signed_message(nt_slice_of_buffer(sealed), &digest);
    guint8 signature[NT_SIGNATURE_BYTES];
    nt_sign(key, nt_slice_of_buffer(message), signature);
    nt_put(sealed, signature, sizeof signature);
    nt_put_slice(sealed, envelope->content);
    return g_string_free_to_bytes(sealed);
}

gboolean nt_envelope_open(NtSlice sealed, NtEnvelopeKind kind, NtEnvelope *envelope, GError **error)
{
    *envelope = (NtEnvelope){.kind = kind};
    NtCursor in = nt_cursor(sealed);
    if (!nt_slice_equal(nt_take(&in, MAGIC_BYTES), nt_slice(MAGIC, MAGIC_BYTES)))
        return nt_fail(error, NT_ERROR_INVALID, "not a notetrail envelope");
    guint8 version = nt_take_byte(&in);
    if (version != ENVELOPE_VERSION)
        return nt_fail(error, NT_ERROR_INVALID, "envelope version %u is not known", version);
    if (nt_take_byte(&in) != kind)
        return nt_fail(error, NT_ERROR_INVALID, "the envelope is of the wrong kind");

    NtSlice agent = nt_take_sized(&in);
    nt_take_into(&in, &envelope->stream, sizeof envelope->stream);
    envelope->number = nt_take_be(&in, 8);
    guint64 content_len = nt_take_be(&in, 4);
    envelope->head = nt_slice(sealed.data, sealed.len - in.left);
    envelope->signature = nt_take(&in, NT_SIGNATURE_BYTES);
    envelope->content = nt_take(&in, content_len);
    if (in.failed || in.left)
        return nt_fail(error, NT_ERROR_INVALID, "the envelope is cut short or overlong");
    if (envelope->number > G_MAXINT64 || (kind == NT_ENVELOPE_BLOCK) != (envelope->number > 0))
        return nt_fail(error, NT_ERROR_INVALID, "the envelope's number is out of range");

    g_autofree char *name = nt_slice_dup(agent);
    if (!nt_agent_name_check(strlen(name) == agent.len ? name : "", error))
        return FALSE;
    g_strlcpy(envelope->agent, name, sizeof envelope->agent);
    envelope->digest = nt_digest(envelope->content);
    return TRUE;
}

gboolean nt_envelope_signed_by(const NtEnvelope *envelope, const NtPublicKey *key)
{
    g_autoptr(GString) message = signed_message(envelope->head, &envelope->digest);
    return nt_verify(key, nt_slice_of_buffer(message), envelope->signature.data);
}
