/* Tells the user what a "not found" is worth. */
#pragma once

#include "lib/base/json.h"

/* Prints the summary's "coverage", if it has one, to standard error. */
void nt_evidence_print(const json_t *summary);
