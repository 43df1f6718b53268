/* Prints the rows that the sink sends, in the format that the user chose. */
#pragma once

#include "tools/cli/command.h"

/* Asks in `parameters` for the format that nt_listing_print() expects. */
void nt_listing_set_format(const NtRun *run, json_t *parameters);

/* Prints one reply's rows. A CSV header is printed once. */
gboolean nt_listing_print(NtRun *run, const NtReply *reply, GError **error);

/* Gets `path` with the run's options as parameters, and prints every page. It sets the status if
 * there is no row. Returns the pages' summaries in one, with their counts added up. The caller
 * frees the result. */
json_t *nt_listing_run(NtRun *run, const char *path, GError **error);

/* Adds the counts of a reply's summary to `total`, and copies the rest of it there. */
void nt_summary_add(json_t *total, const NtReply *reply);
