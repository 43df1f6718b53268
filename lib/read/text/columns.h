/* The columns that we read, and the names by which people and machines call them. */
#pragma once

#include "lib/note/record.h"
#include "lib/read/text/splitter.h"

/* The first NT_TEXTS columns are the NtText fields. */
typedef enum {
    NT_COLUMN_SERIAL = NT_TEXTS,
    NT_COLUMN_TIME,
    NT_COLUMN_DATE,
    NT_COLUMN_EVENT,
    NT_COLUMN_VERDICT,
    NT_COLUMN_OUTCOME,
    NT_COLUMN_MATCH,
    NT_COLUMNS,
    NT_COLUMN_UNKNOWN = NT_COLUMNS,
} NtColumn;

enum {
    NT_TITLE_ROWS_MAX = 100,
};

/* Where two names mean one column, the higher rank holds. */
typedef enum {
    NT_RANK_NONE,
    NT_RANK_OTHER_NAME,
    NT_RANK_OWN_NAME,
    NT_RANK_CHOSEN,
} NtNameRank;

#define NT_COLUMN_ADVICE(field) "--column " field "=HEADER or --column " field "=NUMBER"

/* The columns that the user chose, each by its header or by its number from 1. */
typedef struct {
    guint32 fields; /* 1 << column */
    const char *given[NT_COLUMNS];
    char *keys[NT_COLUMNS];
    guint numbers[NT_COLUMNS];
} NtChosen;

/* Borrows `choices`: "FIELD=HEADER" or "FIELD=NUMBER", NULL-terminated, or NULL for none. `chosen`
 * starts as zeros, and must be cleared whatever the result. */
gboolean nt_chosen_parse(NtChosen *chosen, const char *const *choices, GError **error);
void nt_chosen_clear(NtChosen *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NtChosen, nt_chosen_clear)
/* As nt_column_find(), but a chosen header comes first. */
NtColumn nt_chosen_find(const NtChosen *chosen, NtSlice name, NtNameRank *rank);

typedef struct {
    char separator;
    guint width;
    guint known;              /* how many of our columns it has */
    int position[NT_COLUMNS]; /* or -1 */
    guint32 repeated;         /* 1 << column, where two cells have an equal claim */
    const char *unmet;        /* a choice that it has no column for, or NULL */
    gboolean is_data;         /* the line is a first row, whose columns are known by number alone */
    guint numbered_hash;      /* of the cells chosen by number, which any row has; or 0 */
} NtHeader;

const char *nt_column_name(NtColumn column);
NtColumn nt_column_find(NtSlice name, NtNameRank *rank);

/* Reads a line as a header, with the separator that yields the most known columns. */
NtHeader nt_header_read(NtSplitter *rows, const NtLine *line, const NtChosen *chosen);

/* The value of the event, verdict or outcome that `word` names, or -1. */
int nt_choice_find(NtColumn column, NtSlice word);
const char *const *nt_choice_names(NtColumn column);
