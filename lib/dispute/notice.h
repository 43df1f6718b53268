/* The printable notice of a case: one HTML file that loads nothing and has no script. */
#pragma once

#include "lib/base/json.h"
#include "lib/dispute/wording.h"

void nt_notice_put(GString *out, const json_t *entry, const json_t *evidence, NtLanguage language);
