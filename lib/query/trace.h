/* Which rows may hold a note: its own, then the possible ones, then the near ones. */
#pragma once

#include "lib/query/plan.h"

/* `serial` has no unread character. */
NtPlan *nt_trace_plan(NtTables *tables, const NtSerial *serial, gboolean with_near);
