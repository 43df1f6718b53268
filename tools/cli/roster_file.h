/* Builds the roster that POST /v1/enrolment takes, from CSV as people save it. */
#pragma once

#include "lib/base/json.h"

#include <stdio.h>

/* The caller frees the result. */
json_t *nt_roster_new(void);

/* The member of a group, which is added if need be. It lives as long as the roster. */
json_t *nt_roster_member(json_t *roster, const char *group, const char *name);
/* Adds the device, and lets the agent report for it. */
void nt_roster_link(json_t *roster, json_t *agent, const char *device);

/* Adds what the file says. An error names the file, the line and the cause. */
gboolean nt_roster_read(json_t *roster, FILE *file, const char *name, const char *encoding,
                        GError **error);
