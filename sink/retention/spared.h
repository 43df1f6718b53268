/* What retention must keep: the notes on watchlists, and what open cases are about. */
#pragma once

#include "sink/shared/sink.h"

typedef struct NtSpared NtSpared;

NtSpared *nt_spared_new(NtSink *sink);
void nt_spared_free(NtSpared *spared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSpared, nt_spared_free)

/* Reads the lists and the cases as they are now. It must succeed before each run of questions. */
gboolean nt_spared_refresh(NtSpared *spared, GError **error);
gboolean nt_spared_holds(const NtSpared *spared, const NtRecord *record);
