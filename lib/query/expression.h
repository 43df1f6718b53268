/* A user's regular expression over the texts of records, with a bound on its work. */
#pragma once

#include "lib/note/record.h"

typedef struct NtExpression NtExpression;

/* Letter case does not count. */
NtExpression *nt_expression_new(const char *pattern, GError **error);
void nt_expression_free(NtExpression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtExpression, nt_expression_free)

/* Sets `*matches` to whether it is found in the record's serial, its event or any one of its texts.
 * It fails with NT_ERROR_INVALID if the expression takes too long. */
gboolean nt_expression_match(NtExpression *expression, const NtRecord *record, gboolean *matches,
                             GError **error);
