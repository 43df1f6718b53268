/* Joins the pages that the sink sends as FSN into one file, which appears only when it is whole. */
#pragma once

#include "tools/cli/client.h"

typedef struct NtFsnOutput NtFsnOutput;

/* Borrows `path`. */
NtFsnOutput *nt_fsn_output_open(const char *path, GError **error);
void nt_fsn_output_free(NtFsnOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtFsnOutput, nt_fsn_output_free)

/* These tell standard error what FSN could not hold. `total` is the pages' summaries in one. */
gboolean nt_fsn_output_add(NtFsnOutput *output, const NtReply *page, GError **error);
gboolean nt_fsn_output_finish(NtFsnOutput *output, const json_t *total, GError **error);
