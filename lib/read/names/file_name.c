#include "lib/read/names/file_name.h"

#include "lib/base/error.h"

#define MASK "****"
#define BUSINESS "HM|CK|QK|CACK|CAQK|GMSK|GMFK|ATMCK|ATMQK"
#define TIME "(?:19|20)\\d\\d[01]\\d[0-3]\\d[0-2]\\d[0-5]\\d[0-5]\\d"
/* Whole, or in groups. A time, to the second or the millisecond, is no card. */
#define LONG_NUMBER                                                                                \
    "(?<!\\d)(?!" TIME "(?:\\d{3})?(?!\\d))"                                                       \
    "(?:\\d{12,}|[3-69]\\d{3}(?:[ _.-]\\d{4,6}){2,3}(?:[ _.-]\\d{1,3}(?!\\d))?)"
/* Kangyi's scheme as far as its business code; "0" is no operator. */
#define KANGYI                                                                                     \
    "^[A-Z]{3}\\d\\d_[^_]+_\\d{14}_(?<branch>[^_]+)_[A-Z]{2}_[^_]+_(?:0|(?<operator>[^_]+))_"
#define CARD "[3-69]\\d{15,18}(?![^_.])"

enum {
    DIGITS_SHOWN = 4,
    PATH_PARTS_MAX = 64,
};

static const char *const groups[] = {"event",     "transaction", "branch",   "operator",
                                     "container", "account",     "customer", NULL};

/* The first that matches counts. */
static const char *const known_schemes[] = {
    KANGYI "(?<event>C?A?[CQ]K)_(?<account>" CARD ")",
    KANGYI "(?<event>CA[CQ]K)_(?:0[_.]|(?<account>[\\d*]+))",
    KANGYI "(?<event>[CQ]K)_(?:0|(?<transaction>[A-Z-]*\\d[A-Z\\d-]*))[_.]",
    KANGYI "(?<event>ATM[PQ])_[^_]+_(?:0|(?<container>[A-Z\\d-]+))[_.]",
    KANGYI "(?<event>" BUSINESS "|ATM[PQ])[_.]",
    /* Julong's. */
    "^[A-Z]{3}\\d\\d_\\d{14}_(?<branch>[A-Z\\d]{8})[A-Z\\d]{2}_\\d{8}_(?<event>" BUSINESS
    "|ATM[PQ])(?:_(?<account>\\d{12,19})(?!\\d)|[_.])",
    /* Any other FSN file whose name has a time and then a business code. */
    TIME "(?:_[^_]+)*?_(?<event>" BUSINESS "|ATM[PQ])(?:_(?<account>" CARD "))?(?:_.*)?\\.FSN$",
    NULL,
};

static const struct {
    const char *code;
    NtEvent event;
} business_codes[] = {
    {"HM", NT_EVENT_COUNT},        {"CK", NT_EVENT_DEPOSIT},       {"CACK", NT_EVENT_DEPOSIT},
    {"GMSK", NT_EVENT_DEPOSIT},    {"ATMCK", NT_EVENT_DEPOSIT},    {"QK", NT_EVENT_WITHDRAWAL},
    {"CAQK", NT_EVENT_WITHDRAWAL}, {"ATMQK", NT_EVENT_WITHDRAWAL}, {"GMFK", NT_EVENT_WITHDRAWAL},
    {"ATMP", NT_EVENT_LOAD},       {"ATMQ", NT_EVENT_UNLOAD},
};

/* Patterns come from this file and the configuration, so they are few, and are kept compiled. */
static GRegex *compiled(const char *pattern, GError **error)
{
    static GMutex lock;
    static GHashTable *by_pattern;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!by_pattern)
        by_pattern = g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(by_pattern, pattern);
    if (!regex && (regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL, 0, error)))
        g_hash_table_insert(by_pattern, g_strdup(pattern), regex);
    return regex;
}

static GMatchInfo *match(const char *pattern, const char *text)
{
    GRegex *regex = compiled(pattern, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return regex && g_regex_match(regex, text, 0, &found) ? g_steal_pointer(&found) : NULL;
}

static char *tidy_path(const char *path)
{
    return g_strdelimit(g_utf8_make_valid(path, -1), "\\", '/');
}

static const char *part_seen_by(const char *pattern, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && !strchr(pattern, '/') ? slash + 1 : path;
}

gboolean nt_name_pattern_check(const char *pattern, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!compiled(pattern, &cause))
        return nt_fail(error, NT_ERROR_INVALID, "%s", cause->message);
    g_autoptr(GMatchInfo) group = match("\\(\\?P?[<'](\\w+)[>']", pattern);
    g_autofree char *known = g_strjoinv(", ", (char **)groups);
    if (!group)
        return nt_fail(error, NT_ERROR_INVALID,
                       "the pattern has no group such as (?<branch>...); the names are %s", known);
    for (; g_match_info_matches(group); g_match_info_next(group, NULL)) {
        g_autofree char *name = g_match_info_fetch(group, 1);
        if (!g_strv_contains(groups, name))
            return nt_fail(error, NT_ERROR_INVALID,
                           "the pattern has a group \"%s\"; the names are %s", name, known);
    }
    return TRUE;
}

static gboolean add_event(NtContext *context, const char *word)
{
    for (gsize i = 0; i < G_N_ELEMENTS(business_codes); i++)
        if (g_ascii_strcasecmp(word, business_codes[i].code) == 0)
            word = nt_event_names[business_codes[i].event];
    for (NtEvent event = 0; event < NT_EVENT_STATUS; event++) {
        if (g_ascii_strcasecmp(word, nt_event_names[event]) == 0) {
            nt_context_add_event(context, event);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean add_groups(const GMatchInfo *found, NtContext *context, GError **error)
{
    const char *bad = NULL;
    g_autofree char *event = g_match_info_fetch_named(found, "event");
    if (event && *event && !add_event(context, event))
        bad = "event";
    for (NtText field = 0; field < NT_TEXTS; field++) {
        g_autofree char *text = g_match_info_fetch_named(found, nt_text_names[field]);
        if (!nt_context_add_text(context, field, nt_slice_of_text(text), NULL))
            bad = nt_text_names[field];
    }
    return !bad || nt_fail(error, NT_ERROR_INVALID, "what its pattern finds is no %s", bad);
}

static GMatchInfo *first_match(const char *const *patterns, const char *path)
{
    GMatchInfo *found = NULL;
    for (; !found && patterns && *patterns; patterns++)
        found = match(*patterns, part_seen_by(*patterns, path));
    return found;
}

gboolean nt_name_read(const char *path, const char *const *patterns, NtContext *context,
                      GError **error)
{
    g_autofree char *tidy = tidy_path(path);
    g_autoptr(GMatchInfo) found = first_match(patterns, tidy);
    if (!found)
        found = first_match(known_schemes, tidy);
    return !found || add_groups(found, context, error);
}

/* Masking overwrites bytes with stars in place, so that positions hold. */

static void mask_number(char *start, char *end)
{
    for (guint shown = 0; end > start; end--)
        if (!g_ascii_isdigit(end[-1]) || ++shown > DIGITS_SHOWN)
            end[-1] = '*';
}

static void mask_groups(const char *pattern, const char *path, char *masked)
{
    const char *seen = part_seen_by(pattern, path);
    g_autoptr(GMatchInfo) found = match(pattern, seen);
    masked += seen - path;
    int start, end;
    if (found && g_match_info_fetch_named_pos(found, "account", &start, &end) && start >= 0)
        mask_number(masked + start, masked + end);
    if (found && g_match_info_fetch_named_pos(found, "customer", &start, &end) && start >= 0)
        memset(masked + start, '*', end - start);
}

/* In a member's path, the name that a pattern knows may be the archive's. */
static void mask_groups_at_each_depth(const char *pattern, const char *path, char *masked)
{
    mask_groups(pattern, path, masked);
    const char *slash = path;
    for (guint parts = 0; parts < PATH_PARTS_MAX && (slash = strchr(slash, '/'));
         parts++, slash++) {
        g_autofree char *start = g_strndup(path, slash - path);
        mask_groups(pattern, start, masked);
    }
}

static gsize stem_length(const char *part)
{
    g_autoptr(GMatchInfo) found = match("(?:\\.(?:FSN|KY0|GZH|ZIP|CSV|TSV|TXT|XLSX|JSONL?|INI|TMP|"
                                        "PART|REASON))+$",
                                        part);
    int start = (int)strlen(part);
    if (found)
        g_match_info_fetch_pos(found, 0, &start, NULL);
    return start;
}

static void mask_part(const char *part, char *masked)
{
    g_autoptr(GMatchInfo) business = match("_(?:" BUSINESS ")_", part);
    g_autoptr(GMatchInfo) number = match(LONG_NUMBER, part);
    int stem = (int)stem_length(part), hidden_from = stem, start, end;
    if (business)
        g_match_info_fetch_pos(business, 0, NULL, &hidden_from);
    if (number && g_match_info_fetch_pos(number, 0, &start, &end)) {
        mask_number(masked + start, masked + end);
        hidden_from = start <= hidden_from ? MIN(end + 1, stem) : hidden_from;
    }
    /* A Chinese name is as likely to stand before the card as after it. */
    for (int at = 0; (business || number) && at < stem; at++)
        if (at >= hidden_from || (guint8)part[at] >= 0x80)
            masked[at] = '*';
    if (number && hidden_from == end + 1 && g_ascii_isalnum(masked[end]))
        masked[end] = '*';
}

char *nt_name_redact(const char *path, const char *const *patterns)
{
    g_autofree char *tidy = tidy_path(path), *masked = g_utf8_make_valid(path, -1);
    for (; patterns && *patterns; patterns++)
        mask_groups_at_each_depth(*patterns, tidy, masked);
    g_auto(GStrv) parts = g_strsplit(tidy, "/", -1);
    gsize at = 0;
    for (char **part = parts; *part; at += strlen(*part++) + 1)
        mask_part(*part, masked + at);

    GString *shown = g_string_new(NULL);
    for (const char *next = masked; *next;) {
        gsize stars = strspn(next, "*");
        if (stars)
            g_string_append(shown, stars > 1 ? MASK : "*");
        else
            g_string_append_c(shown, g_ascii_iscntrl(*next) ? '?' : *next);
        next += MAX(stars, 1);
    }
    return g_string_free(shown, FALSE);
}

gboolean nt_name_has_extension(const char *path, const char *extension)
{
    gsize len = strlen(path), tail = strlen(extension);
    return len >= tail && g_ascii_strcasecmp(path + len - tail, extension) == 0;
}
