/* The administrator and the agent that `notetrail init` wrote into the configuration. */
#pragma once

#include "lib/store/store.h"
#include "sink/shared/config.h"

/* Enrols those that the registry has never had, so that revoking one lasts. */
gboolean nt_enrol_first_members(NtStore *store, const NtSinkConfig *config, GError **error);

/* Whether a stored entry is one of those, and was never changed. */
gboolean nt_is_first_member(const NtSinkConfig *config, NtSlice entry);
