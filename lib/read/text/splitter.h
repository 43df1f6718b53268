/* Splits lines into the cells of a table. Broken quoting spoils only the line on which it starts.
 */
#pragma once

#include "lib/read/text/input.h"

#define NT_SEPARATORS ",;\t|"

/* A sheet's row is a line of cells between tabs, with no quoting. Its cells hold no control
 * characters but these marks, which follow a cell and are trimmed off it. */
#define NT_SHEET_NUMBER "\f"
#define NT_SHEET_NO_VALUE "\f\f"

#define NT_NUMBER_FAULT                                                                            \
    "a spreadsheet has made a number of it, which may have lost digits or leading zeros; format "  \
    "the column as text and enter it again"
#define NT_NO_VALUE_FAULT                                                                          \
    "its formula has an error or no stored result; recalculate the workbook and save it"

typedef enum {
    NT_CELL_TEXT,
    NT_CELL_NUMBER,
    NT_CELL_NO_VALUE,
} NtCellKind;

enum {
    NT_ROW_LINES_MAX = 100,
};

typedef struct {
    const NtSlice *cells; /* trimmed; they live until the next split or the next line */
    guint count;
    guint filled;          /* the count without the empty cells at the end */
    const char *fault;     /* why it cannot be read, or NULL */
    gboolean ended;        /* its writer has finished it */
    gboolean lies_in_line; /* its cells are parts of a text file's line, with no quote in them */
} NtRow;

typedef struct NtSplitter NtSplitter;

NtSplitter *nt_splitter_new(void);
void nt_splitter_free(NtSplitter *splitter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSplitter, nt_splitter_free)

/* From now on the lines are a sheet's rows, whatever separator is asked for. */
void nt_splitter_expect_sheet(NtSplitter *splitter);
/* Of a cell as the splitter gave it. Every cell of a text file is text. */
NtCellKind nt_splitter_cell_kind(const NtSplitter *splitter, NtSlice cell);

/* Splits the line that was last taken from `input`. A quoted cell may take further lines from it;
 * with NULL `input` it may not. `line->text` stays valid. */
NtRow nt_splitter_split(NtSplitter *splitter, const NtLine *line, char separator, NtInput *input);

/* Without the marks that make a spreadsheet keep a cell as text: 'text and ="text". */
NtSlice nt_cell_without_text_marks(NtSlice cell);

/* Undoes the apostrophe that keeps a spreadsheet from running a cell as a formula. */
static inline NtSlice nt_cell_unguarded(NtSlice cell)
{
    if (cell.len > 1 && G_UNLIKELY(cell.data[0] == '\'') && strchr("=+-@", cell.data[1]))
        return nt_slice(cell.data + 1, cell.len - 1);
    if (cell.len > 1 && G_UNLIKELY(cell.data[0] == '='))
        return nt_cell_without_text_marks(cell);
    return cell;
}

/* Whether a spreadsheet has made a number such as 1.23E+09 of it, and so lost digits. */
gboolean nt_cell_is_scientific(NtSlice cell);
