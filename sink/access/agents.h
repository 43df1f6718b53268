/* Which agent signed an envelope, and for which devices it may report.
 *
 * An agent's entry is {name, keys: [hex], any_device, devices: {name: true}, revoked}. */
#pragma once

#include "lib/block/envelope.h"
#include "sink/shared/directory.h"

/* The shared entry of the agent. It fails with NT_ERROR_DENIED unless that agent is enrolled, is
 * not revoked, and signed the envelope. The caller frees the result. */
json_t *nt_agent_of_envelope(NtDirectory *directory, const NtEnvelope *envelope, GError **error);

gboolean nt_agent_may_report(const json_t *agent, NtSlice device);
