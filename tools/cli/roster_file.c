#include "tools/cli/roster_file.h"

#include "lib/base/error.h"
#include "lib/note/normal.h"
#include "lib/read/text/splitter.h"

enum {
    TITLE_LINES_MAX = 100,
    MEMBERS_MAX = 100000, /* of each group */
};

typedef enum {
    BRANCH,
    DEVICE,
    AGENT,
    USER,
    LATITUDE,
    LONGITUDE,
    KIND,
    KEY,
    ZONE,
    ROLE,
    COLUMNS,
    NAMING_COLUMNS = LATITUDE,
} Column;

static const struct {
    const char *name;
    const char *headings; /* as squeeze() leaves them */
    Column subject;       /* the column that names what this one describes */
    const char *key;      /* a naming column's group, or else the member's key */
} columns[COLUMNS] = {
    {"branch", "branch branchname branchid branchcode", BRANCH, "branches"},
    {"device", "device devicename deviceid", DEVICE, "devices"},
    {"agent", "agent agentname agentid", AGENT, "agents"},
    {"user", "user username userid login", USER, "users"},
    {"latitude", "latitude lat", BRANCH, "latitude"},
    {"longitude", "longitude lon lng long", BRANCH, "longitude"},
    {"kind", "kind type devicekind devicetype", DEVICE, "kind"},
    {"public_key", "publickey", AGENT, "key"},
    {"time_zone", "timezone", AGENT, "time_zone"},
    {"role", "role", USER, "role"},
};

typedef struct {
    char separator;
    guint width, known;
    int place[COLUMNS]; /* from 1; 0 if absent */
    gboolean names_members;
    const char *doubled;
} Header;

json_t *nt_roster_new(void)
{
    return json_pack("{s{} s{} s{} s{}}", "branches", "devices", "agents", "users");
}

json_t *nt_roster_member(json_t *roster, const char *group, const char *name)
{
    json_t *members = json_object_get(roster, group);
    if (!json_object_get(members, name))
        json_object_set_new(members, name, json_object());
    return json_object_get(members, name);
}

void nt_roster_link(json_t *roster, json_t *agent, const char *device)
{
    nt_roster_member(roster, "devices", device);
    if (!json_object_get(agent, "devices"))
        json_object_set_new(agent, "devices", json_object());
    json_object_set_new(json_object_get(agent, "devices"), device, json_true());
}

static char *squeeze(NtSlice heading)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < heading.len; i++)
        if (g_ascii_isalnum(heading.data[i]))
            nt_put_byte(text, g_ascii_tolower((char)heading.data[i]));
    return g_string_free(text, FALSE);
}

static Column column_of(NtSlice heading)
{
    g_autofree char *word = squeeze(heading);
    for (Column column = 0; column < COLUMNS; column++) {
        g_auto(GStrv) headings = g_strsplit(columns[column].headings, " ", -1);
        if (g_strv_contains((const char *const *)headings, word))
            return column;
    }
    return COLUMNS;
}

static Header header_of(const NtRow *row, char separator)
{
    Header header = {.separator = separator, .width = row->count};
    for (guint i = 0; i < row->filled; i++) {
        Column column = column_of(row->cells[i]);
        if (column == COLUMNS)
            continue;
        if (header.place[column])
            header.doubled = columns[column].name;
        header.place[column] = (int)i + 1;
        header.known++;
        header.names_members |= column < NAMING_COLUMNS;
    }
    return header;
}

static gboolean find_header(NtInput *input, NtSplitter *rows, Header *header, GError **error)
{
    NtLine line;
    while (input->lines < TITLE_LINES_MAX && nt_input_line(input, &line)) {
        for (const char *separator = NT_SEPARATORS; *separator; separator++) {
            NtRow row = nt_splitter_split(rows, &line, *separator, NULL);
            Header found = header_of(&row, *separator);
            if (found.names_members && found.known > header->known)
                *header = found;
        }
        if (!header->known)
            continue;
        NtRow row = nt_splitter_split(rows, &line, header->separator, NULL);
        for (guint i = 0; i < row.filled; i++)
            if (row.cells[i].len && column_of(row.cells[i]) == COLUMNS)
                g_message("%s: column \"%.*s\" is not used", input->name, (int)row.cells[i].len,
                          row.cells[i].data);
        return !header->doubled ||
               nt_fail(error, NT_ERROR_INVALID, "%s: line %ld: two columns give the %s",
                       input->name, (long)line.number, header->doubled);
    }
    return nt_input_check(input, error) &&
           nt_fail(error, NT_ERROR_INVALID,
                   "%s: found no header with a column branch, device, agent or user", input->name);
}

static json_t *parse_cell(Column column, NtSlice cell, GError **error)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    if (!nt_text_normalise(NT_TEXT_DEVICE, nt_cell_without_text_marks(cell), scratch, &cell, error))
        return NULL;
    g_autofree char *text = nt_slice_dup(cell), *lower = g_ascii_strdown(text, -1);
    if (column == LATITUDE || column == LONGITUDE) {
        char *end;
        json_t *degrees = json_real(g_ascii_strtod(g_strdelimit(lower, ",", '.'), &end));
        if (degrees && end != lower && (!*end || g_str_equal(end, "°")))
            return degrees;
        json_decref(degrees);
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "\"%s\" is not in decimal degrees", text);
        return NULL;
    }
    if (nt_cell_is_scientific(cell)) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID,
                    "a spreadsheet has made the number %s of it; format the column as text", text);
        return NULL;
    }
    return json_string(column == ROLE || column == KEY ? lower : text);
}

static gboolean set_once(json_t *member, const char *key, json_t *value, GError **error)
{
    json_t *held = json_object_get(member, key);
    if (held && !json_equal(held, value))
        return nt_fail(error, NT_ERROR_INVALID,
                       "the %s differs from that on an earlier row (first named at %s)", key,
                       nt_json_text(member, "place"));
    return json_object_set(member, key, value) == 0;
}

static gboolean take_cell(json_t *roster, Column column, json_t *value, const char *place,
                          json_t **members, GError **error)
{
    Column subject = columns[column].subject;
    if (column != subject && !members[subject])
        return nt_fail(error, NT_ERROR_INVALID, "the row has a %s but no %s", columns[column].name,
                       columns[subject].name);
    if (column != subject)
        return set_once(members[subject], columns[column].key, value, error);
    members[column] = nt_roster_member(roster, columns[column].key, json_string_value(value));
    json_object_set(members[column], "name", value);
    if (!json_object_get(members[column], "place"))
        json_object_set_new(members[column], "place", nt_json_string(place));
    return json_object_size(json_object_get(roster, columns[column].key)) <= MEMBERS_MAX ||
           nt_fail(error, NT_ERROR_TOO_LARGE, "more than %d %s in one run", MEMBERS_MAX,
                   columns[column].key);
}

static gboolean repeats_header(const Header *header, const NtRow *row)
{
    for (Column column = 0; column < COLUMNS; column++) {
        guint place = (guint)header->place[column];
        if (place && (place > row->filled || column_of(row->cells[place - 1]) != column))
            return FALSE;
    }
    return TRUE;
}

static gboolean take_row(json_t *roster, const Header *header, const NtRow *row, const char *place,
                         GError **error)
{
    if (row->fault)
        return nt_fail(error, NT_ERROR_INVALID, "%s", row->fault);
    if (row->filled == 0 || repeats_header(header, row) ||
        (row->cells[0].len && row->cells[0].data[0] == '#' && row->filled == 1))
        return TRUE;
    if (row->count == 1 && header->known > 1)
        return nt_fail(error, NT_ERROR_INVALID,
                       "it has no separator, so it is no row of the table");
    if (row->filled > header->width)
        return nt_fail(error, NT_ERROR_INVALID, "%u cells, but the header has %u", row->filled,
                       header->width);
    json_t *members[NAMING_COLUMNS] = {0};
    for (Column column = 0; column < COLUMNS; column++) {
        guint at = (guint)header->place[column];
        if (!at || at > row->filled || nt_cell_without_text_marks(row->cells[at - 1]).len == 0)
            continue;
        g_autoptr(json_t) value = parse_cell(column, row->cells[at - 1], error);
        if (!value)
            g_prefix_error(error, "%s: ", columns[column].name);
        if (!value || !take_cell(roster, column, value, place, members, error))
            return FALSE;
    }
    if (members[DEVICE] && members[AGENT])
        nt_roster_link(roster, members[AGENT], nt_json_text(members[DEVICE], "name"));
    return !members[DEVICE] || !members[BRANCH] ||
           set_once(members[DEVICE], "branch", json_object_get(members[BRANCH], "name"), error);
}

static gboolean read_input(json_t *roster, NtInput *input, GError **error)
{
    g_autoptr(NtSplitter) rows = nt_splitter_new();
    Header header = {0};
    if (!nt_input_expect_text(input, error) || !find_header(input, rows, &header, error))
        return FALSE;
    for (NtLine line; nt_input_line(input, &line);) {
        g_autofree char *place = g_strdup_printf("%s: line %ld", input->name, (long)line.number);
        NtRow row = nt_splitter_split(rows, &line, header.separator, input);
        if (!take_row(roster, &header, &row, place, error)) {
            g_prefix_error(error, "%s: ", place);
            return FALSE;
        }
    }
    return nt_input_check(input, error);
}

/* "north" beside "North" is a slip, which would split a branch in two. */
static gboolean check_spellings(json_t *members, GError **error)
{
    g_autoptr(json_t) by_folded = json_object();
    const char *name;
    json_t *member;
    json_object_foreach (members, name, member) {
        g_autofree char *narrow = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
        g_autofree char *folded = g_utf8_casefold(narrow, -1);
        const json_t *other = json_object_get(by_folded, folded);
        if (other)
            return nt_fail(error, NT_ERROR_INVALID, "%s: \"%s\" is spelt \"%s\" at %s",
                           nt_json_text(member, "place"), name, nt_json_text(other, "name"),
                           nt_json_text(other, "place"));
        json_object_set(by_folded, folded, member);
    }
    return TRUE;
}

gboolean nt_roster_read(json_t *roster, FILE *file, const char *name, const char *encoding,
                        GError **error)
{
    g_auto(NtInput) input = {0};
    nt_input_init(&input, file, name);
    nt_input_set_encoding(&input, encoding);
    gboolean ok = read_input(roster, &input, error);
    for (Column column = 0; ok && column < NAMING_COLUMNS; column++)
        ok = check_spellings(json_object_get(roster, columns[column].key), error);
    return ok;
}
