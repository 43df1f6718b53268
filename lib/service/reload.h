/* What a daemon logs about a reload. Each returns a remark for its status line, for g_free(). */
#pragma once

#include "lib/base/config.h"

/* Names the keys of `fresh` that differ from `previous` and took effect, and those under `fixed`
 * that differ from `first`, the file as it was at the start. `fixed` ends with NULL. */
char *nt_reload_report(const NtConfig *first, const NtConfig *previous, const NtConfig *fresh,
                       const char *const *fixed);
char *nt_reload_report_failure(const char *cause);
