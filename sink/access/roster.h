/* Enrols many members at once. A roster is {branches, devices, agents, users}, each an object from
 * a name to a member of sink/access/members.h. A new user has a "first_password", and any member
 * may have a "place" for messages to name. */
#pragma once

#include "sink/shared/sink.h"

/* Checks every member, and then, unless `only_check`, stores those that differ. A check needs no
 * keys or passwords. Returns {new, changed, revoked}: the first two hold an array of names for
 * each group, and the last lists the agents that stay revoked. `roster` is changed. The caller
 * frees the result. */
json_t *nt_roster_enrol(NtSink *sink, json_t *roster, gboolean only_check, GError **error);
