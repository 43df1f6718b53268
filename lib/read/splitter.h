/* Splits lines into the cells of a table. Broken quoting spoils only the line on which it starts.
 */
#pragma once

#include "lib/read/input.h"

#define NT_SEPARATORS ",;\t|"

enum {
    NT_ROW_LINES_MAX = 100,
};

typedef struct {
    const NtSlice *cells; /* trimmed; they live until the next split or the next line */
    guint count;
    guint filled;      /* the count without the empty cells at the end */
    const char *fault; /* why it cannot be read, or NULL */
    gboolean ended;    /* its writer has finished it */
} NtRow;

typedef struct NtSplitter NtSplitter;

NtSplitter *nt_splitter_new(void);
void nt_splitter_free(NtSplitter *splitter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSplitter, nt_splitter_free)

/* Splits the line that was last taken from `input`. A quoted cell may take further lines from it;
 * with NULL `input` it may not. `line->text` stays valid. */
NtRow nt_splitter_split(NtSplitter *splitter, const NtLine *line, char separator, NtInput *input);

/* Without the marks that make a spreadsheet keep a cell as text: 'text and ="text". */
NtSlice nt_cell_without_text_marks(NtSlice cell);

/* Whether a spreadsheet has made a number such as 1.23E+09 of it, and so lost digits. */
gboolean nt_cell_is_scientific(NtSlice cell);
