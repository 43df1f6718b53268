#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/note/normal.h"
#include "lib/read/list/serial_list.h"
#include "lib/read/options.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"
#include "sink/watch/watch.h"

enum {
    NAME_BYTES_MAX = 100,
    FAULTS_LISTED_MAX = 10,
    PAGE_ENTRIES = 10000,
    PAGE_ENTRIES_MAX = 100000,
};

static const char *read_name(NtCall *call, GError **error)
{
    NtSlice name = {0};
    if (!nt_call_required(call, "name", error) ||
        !nt_call_field(call, "name", NT_TEXT_ID, &name, error))
        return NULL;
    if (name.len <= NAME_BYTES_MAX)
        return nt_call_text(call, "name");
    g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "name: it is longer than %d bytes",
                NAME_BYTES_MAX);
    return NULL;
}

static gboolean answer_lists(NtCall *call, GError **error)
{
    static const char *const columns[] = {"name", "entries", "unchecked", "time", "user", NULL};
    g_autoptr(json_t) heads = nt_watchlists_read(call->sink->tables->store, error);
    for (gsize i = 0; i < json_array_size(heads); i++) {
        json_t *head = json_array_get(heads, i);
        gint64 entries = nt_watchlist_count(head, "entries");
        json_object_set_new(head, "entries", json_integer(entries));
        json_object_set_new(head, "unchecked",
                            json_integer(entries - nt_watchlist_count(head, "checked")));
    }
    json_object_set_new(call->summary, "edition",
                        json_sprintf("%012" G_GINT64_MODIFIER "x", nt_watchlists_edition(heads)));
    return heads && nt_call_answer_entries(call, columns, heads, error);
}

static void put_entry(NtRows *rows, const NtWatchEntry *entry)
{
    char text[NT_SELECTOR_TEXT_BYTES];
    NtSelectorKind kind = entry->selector.kind;
    nt_rows_text(rows, nt_slice(text, nt_selector_format(&entry->selector, text)));
    nt_rows_string(rows, kind == NT_SELECT_SERIAL  ? "serial"
                         : kind == NT_SELECT_RANGE ? "range"
                                                   : "pattern");
    nt_rows_text(rows, entry->currency);
    nt_rows_decimal(rows, entry->value);
    nt_rows_text(rows, entry->note);
}

/* A position is the list's edition and a count, so that a change between pages skips nothing. */
static gboolean read_position(NtCall *call, gint64 edition, gint64 *start, GError **error)
{
    const char *text = nt_call_text(call, "position");
    guint8 position[12];
    if (!text)
        return TRUE;
    if (!nt_unhex(text, position, sizeof position))
        return nt_fail(error, NT_ERROR_INVALID, "the position is not one that this list gave");
    *start = (gint64)nt_load_be(position + 8, 4);
    return (gint64)nt_load_be(position, 8) == edition ||
           nt_fail(error, NT_ERROR_CONFLICT, "the watchlist has changed; list it from the start");
}

static gboolean answer_entries(NtCall *call, GError **error)
{
    static const char *const columns[] = {"serial", "kind", "currency", "value", "note", NULL};
    NtStore *store = call->sink->tables->store;
    const char *name = read_name(call, error);
    g_autoptr(json_t) head = name ? nt_watchlist_read(store, name, error) : NULL;
    g_autoptr(json_t) alone = json_pack("[O*]", head);
    gint64 edition = nt_watchlists_edition(alone), start = 0, first = 0;
    guint64 limit = PAGE_ENTRIES;
    if (!head || !read_position(call, edition, &start, error) ||
        !nt_call_number(call, "limit", 1, PAGE_ENTRIES_MAX, &limit, error) ||
        !nt_call_start_rows(call, columns, error))
        return FALSE;

    gint64 end = start + (gint64)limit;
    const json_t *pages = json_object_get(head, "pages");
    for (gsize i = 0; i < json_array_size(pages) && first < end; i++) {
        gint64 number = first;
        first += nt_json_int(json_array_get(pages, i), "entries");
        if (first <= start)
            continue;
        g_autoptr(GBytes) page = nt_watchlist_page(store, json_array_get(pages, i), error);
        if (!page)
            return FALSE;
        NtWatchEntry entry;
        for (NtCursor in = nt_cursor(nt_slice_of_bytes(page)); in.left && number < end; number++) {
            nt_watch_entry_take(&in, &entry);
            if (number >= start)
                put_entry(&call->rows, &entry);
        }
    }
    if (end < nt_watchlist_count(head, "entries"))
        json_object_set_new(call->summary, "next",
                            json_sprintf("%016" G_GINT64_MODIFIER "x%08x", edition, (guint)end));
    return TRUE;
}

typedef struct {
    NtWatchEntry usual; /* what the parameters say */
    GString *entries, *faults, *scratch, *skipped;
    gint64 good, bad;
} Upload;

static NtSlice listed_note(const NtListed *listed)
{
    static const char *const headings[] = {"note",    "notes",    "remark", "remarks",
                                           "comment", "comments", "备注",   "说明"};
    for (guint column = 0; column < listed->columns; column++) {
        NtSlice name = listed->names[column];
        for (guint i = 0; i < G_N_ELEMENTS(headings); i++)
            if (name.len == strlen(headings[i]) &&
                g_ascii_strncasecmp((const char *)name.data, headings[i], name.len) == 0)
                return listed->cells[column];
    }
    return nt_slice(NULL, 0);
}

static gboolean read_entry(Upload *upload, const NtListed *listed, NtWatchEntry *entry,
                           GError **error)
{
    NtSlice note = listed_note(listed);
    *entry = upload->usual;
    if (listed->currency.len)
        entry->currency = listed->currency;
    if (listed->value.len)
        entry->value = listed->value;
    if (!nt_listed_parse(listed, &entry->selector, error) ||
        !nt_watch_check_width(&entry->selector, error))
        return FALSE;
    if (!note.len || nt_text_normalise(NT_TEXT_ID, note, upload->scratch, &entry->note, NULL))
        return TRUE;
    return nt_fail(error, NT_ERROR_INVALID, "its note is not text of at most %d bytes",
                   NT_TEXT_BYTES_MAX);
}

static gboolean take_listed(const NtListed *listed, gpointer user_data, GError **error)
{
    Upload *upload = user_data;
    g_autoptr(GError) fault = NULL;
    NtWatchEntry entry;
    if (!read_entry(upload, listed, &entry, &fault)) {
        if (upload->bad++ >= FAULTS_LISTED_MAX)
            return TRUE;
        if (listed->sheet)
            g_string_append_printf(upload->faults, "\nsheet \"%s\", row", listed->sheet);
        else
            g_string_append(upload->faults, "\nline");
        g_string_append_printf(upload->faults, " %" G_GUINT64_FORMAT ", \"%.*s\": %s", listed->line,
                               NT_SLICE_ARGS(listed->text), fault->message);
        return TRUE;
    }
    nt_watch_entry_put(upload->entries, &entry);
    return ++upload->good <= NT_WATCH_ENTRIES_MAX ||
           nt_fail(error, NT_ERROR_TOO_LARGE,
                   "watchlists hold at most %d entries in all, and this list has more; nothing "
                   "was changed",
                   NT_WATCH_ENTRIES_MAX);
}

static gboolean read_upload(NtCall *call, Upload *upload, GError **error)
{
    const char *file_name = nt_call_text(call, "file") ? nt_call_text(call, "file") : "the list";
    gboolean skip_invalid = FALSE;
    g_auto(NtReadSettings) settings = {0};
    if (!nt_read_settings_load(&settings, call->parameters, error) ||
        !nt_call_field(call, "currency", NT_TEXT_CURRENCY, &upload->usual.currency, error) ||
        !nt_call_field(call, "value", NT_TEXT_VALUE, &upload->usual.value, error) ||
        !nt_call_field(call, "note", NT_TEXT_ID, &upload->usual.note, error) ||
        !nt_call_flag(call, "skip-invalid", &skip_invalid, error))
        return FALSE;
    settings.options.skipped = upload->skipped;
    g_autoptr(FILE) file = call->body->len ? fmemopen(call->body->str, call->body->len, "r") : NULL;
    if (file &&
        !nt_read_serial_list(file, file_name, &settings.options, take_listed, upload, error))
        return FALSE;
    if (upload->bad && (!skip_invalid || !upload->good))
        return nt_fail(error, NT_ERROR_INVALID,
                       "%s has %" G_GINT64_FORMAT " bad %s, so nothing was changed%s:%s", file_name,
                       upload->bad, upload->bad == 1 ? "line" : "lines",
                       upload->good ? " (skip-invalid takes the rest)" : "", upload->faults->str);
    return upload->good || nt_fail(error, NT_ERROR_INVALID, "%s holds no entry", file_name);
}

typedef gboolean (*ChangeFunc)(NtStore *store, NtListChange *change, GError **error);

static gboolean apply(NtCall *call, ChangeFunc change_list, NtListChange *change, GError **error)
{
    change->user = nt_json_text(call->user, "name");
    gboolean changed = change_list(call->sink->tables->store, change, error);
    nt_watch_outdate(call->sink->watch);
    nt_worker_wake(call->sink, &nt_history_work);
    nt_call_summarise(call, "entries", change->total);
    return changed;
}

static gboolean answer_upload(NtCall *call, ChangeFunc change_list, const char *verb,
                              const char *otherwise, GError **error)
{
    g_autoptr(GString) entries = g_string_new(NULL), faults = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL), skipped = g_string_new(NULL);
    Upload upload = {.skipped = skipped, .entries = entries, .faults = faults, .scratch = scratch};
    NtListChange change = {.name = read_name(call, error)};
    if (!change.name || !read_upload(call, &upload, error))
        return FALSE;
    change.entries = nt_slice_of_buffer(entries);
    if (!apply(call, change_list, &change, error))
        return FALSE;

    gint64 unchanged = MAX(upload.good - change.changed, 0);
    nt_call_summarise(call, verb, change.changed);
    nt_call_summarise(call, "unchanged", unchanged);
    nt_call_summarise(call, "invalid", upload.bad);
    return nt_call_say(call, "%s%ld %s, %ld %s, %ld invalid. \"%s\" now has %ld.%s", skipped->str,
                       (long)change.changed, verb, (long)unchanged, otherwise, (long)upload.bad,
                       change.name, (long)change.total, faults->str);
}

static gboolean answer_add(NtCall *call, GError **error)
{
    return answer_upload(call, nt_watchlist_add, "added", "listed already", error);
}

static gboolean answer_remove(NtCall *call, GError **error)
{
    return answer_upload(call, nt_watchlist_remove, "removed", "not listed", error);
}

static gboolean answer_delete(NtCall *call, GError **error)
{
    NtListChange change = {.name = read_name(call, error)};
    if (!change.name || !apply(call, nt_watchlist_delete, &change, error))
        return FALSE;
    nt_call_summarise(call, "removed", change.changed);
    return nt_call_say(call, "Deleted \"%s\", which had %ld.", change.name, (long)change.changed);
}

#define UPLOAD_PARAMETERS "name file currency value skip-invalid " NT_LIST_PARAMETERS

const NtRoute nt_watchlists_routes[] = {
    {"GET", "/v1/watchlists", NT_ROLE_AUDITOR, answer_lists, "format", 0},
    {"GET", "/v1/watchlists/entries", NT_ROLE_AUDITOR, answer_entries, "name limit position format",
     0},
    {"POST", "/v1/watchlists/add", NT_ROLE_AUDITOR, answer_add, UPLOAD_PARAMETERS " note",
     NT_WATCH_FILE_BYTES_MAX},
    {"POST", "/v1/watchlists/remove", NT_ROLE_AUDITOR, answer_remove, UPLOAD_PARAMETERS,
     NT_WATCH_FILE_BYTES_MAX},
    {"POST", "/v1/watchlists/delete", NT_ROLE_AUDITOR, answer_delete, "name", 0},
    {0},
};
