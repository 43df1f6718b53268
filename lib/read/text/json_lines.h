/* Picks our columns out of JSON Lines, one object a line. */
#pragma once

#include "lib/read/text/columns.h"

enum {
    NT_JSON_DEPTH_MAX = 32,
};

typedef struct NtJsonLines NtJsonLines;

/* Borrows `chosen`, whose headers name members. */
NtJsonLines *nt_json_lines_new(const NtChosen *chosen);
void nt_json_lines_free(NtJsonLines *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtJsonLines, nt_json_lines_free)

/* Whether the input ahead starts like JSON. */
gboolean nt_json_lines_ahead(NtInput *input);

/* Fails where the JSON ahead is an array or is spread over lines. */
gboolean nt_json_lines_expect(NtInput *input, GError **error);

/* Fills `cells`, which are trimmed and live until the next call; null is an empty cell.
 * The message gives the cause alone. */
gboolean nt_json_lines_read(NtJsonLines *json, const NtLine *line, NtSlice cells[NT_COLUMNS],
                            GError **error);
