#include "sink/access/agents.h"

#include "lib/base/error.h"

static gboolean signed_with_any(const json_t *keys, const NtEnvelope *envelope)
{
    for (gsize i = 0; i < json_array_size(keys); i++) {
        NtPublicKey key;
        if (nt_unhex(json_string_value(json_array_get(keys, i)), &key, sizeof key) &&
            nt_envelope_signed_by(envelope, &key))
            return TRUE;
    }
    return FALSE;
}

json_t *nt_agent_of_envelope(NtDirectory *directory, const NtEnvelope *envelope, GError **error)
{
    g_autoptr(json_t) agent = NULL;
    if (!nt_directory_get(directory, NT_KIND_AGENT, envelope->agent, &agent, error))
        return NULL;
    const char *fault = NULL;
    if (!agent)
        fault = "is not enrolled";
    else if (!signed_with_any(json_object_get(agent, "keys"), envelope))
        fault = "is enrolled with another key than the one that signed";
    else if (nt_json_true(agent, "revoked"))
        fault = "is revoked";
    if (!fault)
        return g_steal_pointer(&agent);
    g_set_error(error, NT_ERROR, NT_ERROR_DENIED, "agent \"%s\" %s", envelope->agent, fault);
    return NULL;
}

gboolean nt_agent_may_report(const json_t *agent, NtSlice device)
{
    return nt_json_true(agent, "any_device") ||
           nt_slice_equal(device, nt_slice_of_text(nt_json_text(agent, "name"))) ||
           json_object_getn(json_object_get(agent, "devices"), (const char *)device.data,
                            device.len) != NULL;
}
