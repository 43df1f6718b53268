/* The files that enrolment hands out. A secret that is there already is used again, never
 * replaced, so a run that was cut short can be repeated. */
#pragma once

#include "lib/base/json.h"

typedef struct {
    const char *url, *sink_key, *zone;
    const char *authority; /* PEM, or NULL */
} NtAgentSetup;

/* The text of an agent.conf, for g_free(). */
char *nt_agent_conf(const char *name, const NtAgentSetup *setup);

/* Writes agent.conf into `folder`, unless this agent's is there. With `make_key`, it also writes
 * agent.key, and sets the agent's "key". */
gboolean nt_hand_out_agent(const char *folder, const char *name, json_t *agent,
                           const NtAgentSetup *setup, gboolean make_key, GError **error);

/* Writes NAME.password into `folder`, and sets the user's "first_password". */
gboolean nt_hand_out_password(const char *folder, const char *name, json_t *user, GError **error);
