#include "lib/read/list/columns.h"

#include "lib/note/normal.h"

enum {
    NAME_BYTES_MAX = 80
};

static const char *const first_words[] = {"first", "from", "starting", "start", "begin",
                                          "起始",  "开始", "起",       NULL};
static const char *const last_words[] = {"last", "to",   "ending", "end", "through",
                                         "终止", "截止", "结束",   "止",  NULL};

static char *letters_of(NtSlice name)
{
    GString *letters = g_string_new(NULL);
    for (gsize i = 0; i < name.len; i++)
        if (name.data[i] > 0x7F || g_ascii_isalnum(name.data[i]))
            nt_put_byte(letters, (guint8)g_ascii_tolower((char)name.data[i]));
    return g_string_free(letters, FALSE);
}

/* "From" alone is an end of a range only with `bare_too`: beside a serial, it may be a date. */
static gboolean names_end(NtSlice name, const char *const *words, gboolean bare_too)
{
    static const char *const bare[] = {"", "no", "number", "号", "号码", NULL};
    g_autofree char *letters = letters_of(name);
    for (; *words; words++) {
        gboolean leads = g_str_has_prefix(letters, *words);
        if (!leads && !g_str_has_suffix(letters, *words))
            continue;
        g_autofree char *rest =
            g_strndup(letters + (leads ? strlen(*words) : 0), strlen(letters) - strlen(*words));
        NtNameRank rank;
        if ((bare_too && g_strv_contains(bare, rest)) ||
            nt_column_find(nt_slice_of_text(rest), &rank) == NT_COLUMN_SERIAL)
            return TRUE;
    }
    return FALSE;
}

gboolean nt_list_header_read(NtSplitter *rows, const NtLine *line, const NtChosen *chosen,
                             NtListHeader *header)
{
    *header = (NtListHeader){nt_header_read(rows, line, chosen), -1, -1};
    if (header->table.unmet || chosen->given[NT_COLUMN_SERIAL])
        return !header->table.unmet;
    int *serial = &header->table.position[NT_COLUMN_SERIAL];
    NtRow row = nt_splitter_split(rows, line, header->table.separator, NULL);
    for (int i = (int)row.filled; i-- > 0;) {
        if (names_end(row.cells[i], first_words, *serial < 0))
            header->first = i;
        else if (names_end(row.cells[i], last_words, *serial < 0))
            header->last = i;
    }
    if (header->last >= 0 && header->first < 0)
        header->first = *serial;
    if (header->first >= 0 && header->last >= 0 && header->first != header->last &&
        (*serial == header->first || *serial == header->last)) {
        header->table.repeated = 0;
        *serial = -1;
    }
    if (header->first < 0 || header->last < 0)
        header->first = header->last = -1;
    return *serial >= 0 || header->first >= 0;
}

struct NtOwnColumns {
    guint count;
    NtSlice names[NT_LIST_COLUMNS_MAX], cells[NT_LIST_COLUMNS_MAX];
    guint positions[NT_LIST_COLUMNS_MAX];
    GString *masked[NT_LIST_COLUMNS_MAX]; /* NULL unless it may hold accounts */
};

NtOwnColumns *nt_own_columns_new(void)
{
    return g_new0(NtOwnColumns, 1);
}

static void forget_columns(NtOwnColumns *own)
{
    for (guint i = 0; i < own->count; i++) {
        g_free((gpointer)own->names[i].data);
        if (own->masked[i])
            g_string_free(own->masked[i], TRUE);
    }
    own->count = 0;
}

void nt_own_columns_free(NtOwnColumns *own)
{
    forget_columns(own);
    g_free(own);
}

static gboolean may_hold_accounts(const char *name)
{
    return g_regex_match_simple("card|account|acct|iban|\\bpan\\b|a/c|卡|[账帐賬帳]", name,
                                G_REGEX_CASELESS, 0);
}

static char *column_name(NtSlice cell, guint position)
{
    if (cell.len == 0)
        return g_strdup_printf("column_%u", position + 1);
    char *name = g_utf8_make_valid((const char *)cell.data, MIN(cell.len, NAME_BYTES_MAX));
    for (char *at = name; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return name;
}

gboolean nt_own_columns_name(NtOwnColumns *own, const NtSlice *names, guint count, gboolean settled)
{
    if (!settled)
        forget_columns(own);
    memset(own->positions, 0xFF, sizeof own->positions);
    for (guint position = 0; position < count; position++) {
        if (!names[position].data)
            continue;
        g_autofree char *name = column_name(names[position], position);
        guint i = 0;
        while (i < own->count && (own->positions[i] != G_MAXUINT ||
                                  !nt_slice_equal(own->names[i], nt_slice_of_text(name))))
            i++;
        if (i == own->count && settled)
            continue;
        if (i == NT_LIST_COLUMNS_MAX)
            return FALSE;
        if (i == own->count) {
            own->masked[i] = may_hold_accounts(name) ? g_string_new(NULL) : NULL;
            own->names[own->count++] = nt_slice_of_text(g_steal_pointer(&name));
        }
        own->positions[i] = position;
    }
    return TRUE;
}

static gboolean has_any_digit(NtSlice text)
{
    const char *end = (const char *)text.data + text.len;
    for (const char *at = (const char *)text.data; at < end; at = g_utf8_next_char(at))
        if (g_unichar_isdigit(g_utf8_get_char(at)))
            return TRUE;
    return FALSE;
}

void nt_own_columns_fill(NtOwnColumns *own, const NtSlice *cells, guint count, NtListed *listed)
{
    for (guint i = 0; i < own->count; i++) {
        NtSlice cell = own->positions[i] < count ? cells[own->positions[i]] : nt_slice(NULL, 0);
        own->cells[i] = cell;
        if (own->masked[i] && cell.len && has_any_digit(cell) &&
            !nt_text_normalise(NT_TEXT_ACCOUNT, cell, own->masked[i], &own->cells[i], NULL))
            own->cells[i] = nt_slice(NULL, 0);
    }
    listed->columns = own->count;
    listed->names = own->names;
    listed->cells = own->cells;
}
