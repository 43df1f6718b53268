/* What a "not found" is worth: the devices and periods for which data may still be missing. */
#pragma once

#include "sink/http/call.h"

/* Adds "coverage" to the call's summary: {devices, unknown, with_losses, complete_through,
 * gaps_in_all, gaps: [{device, reason, from, to}]}, with the ten most serious gaps. Call it before
 * the read that it vouches for, or it could vouch for data that arrived too late to be read. */
gboolean nt_call_add_evidence(NtCall *call, GError **error);
