/* What a serial list's header says: where the entries are, and which other columns it has. */
#pragma once

#include "lib/read/list/serial_list.h"
#include "lib/read/text/columns.h"

typedef struct {
    NtHeader table;
    int first, last; /* the positions of a range's ends, or -1 */
} NtListHeader;

/* FALSE if the line names neither a serial column nor the two ends of a range. */
gboolean nt_list_header_read(NtSplitter *rows, const NtLine *line, const NtChosen *chosen,
                             NtListHeader *header);

/* The columns that are kept beside each entry. */
typedef struct NtOwnColumns NtOwnColumns;

NtOwnColumns *nt_own_columns_new(void);
void nt_own_columns_free(NtOwnColumns *own);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtOwnColumns, nt_own_columns_free)

/* Takes the names of a header's cells; one whose data is NULL is not kept. With `settled`, the
 * columns stay as they are and only their positions change. FALSE if there are too many. */
gboolean nt_own_columns_name(NtOwnColumns *own, const NtSlice *names, guint count,
                             gboolean settled);

/* Gives `listed` the cells of a row, which may be short. They live until the next call. */
void nt_own_columns_fill(NtOwnColumns *own, const NtSlice *cells, guint count, NtListed *listed);
