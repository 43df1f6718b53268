#include "sink/jobs/engine.h"

#include "lib/base/error.h"
#include "lib/note/currency.h"
#include "lib/query/candidates.h"
#include "lib/write/sighting.h"

static const char *const summary_columns[] = {
    "serial",       "match",     "sightings",   "first_time",  "first_device",
    "first_branch", "last_time", "last_device", "last_branch", "possible",
    "different",    "remark",    NULL};

enum {
    FOUND,
    NOT_FOUND,
    INVALID,
    POSSIBLE,
    DIFFERENT,
    COUNTS
};
static const char *const count_names[] = {"found", "not_found", "invalid", "possible", "different"};

/* The first or the last sighting of an entry. */
typedef struct {
    gint64 time_ms;
    int offset_minutes;
    GString *device, *branch;
} End;

typedef struct {
    const NtLookupTask *task;
    NtListPage page;
    GArray *serials; /* NtSerial, for every entry; empty if it is no single serial */
    GArray *sets;    /* NtSelector, for the entries that are ranges or patterns */
    GByteArray *kinds;
    NtLookup *exact;
    NtCandidates *candidates;
    NtSetLookup *of_sets;
    guint sets_done;
    gint64 counts[COUNTS];
    GError *error;
    /* Of the entry in hand. */
    const NtSelector *set;
    gboolean seeks_candidates, has_exact;
    gint64 sure, possible, different;
    End ends[2];
} Answer;

typedef enum {
    KIND_SERIAL,
    KIND_SET,
    KIND_INVALID, /* words that spell a serial are looked up all the same */
} Kind;

static char *distinct_name(NtSlice wanted, const GPtrArray *taken)
{
    /* A name is written into JSON as it is. */
    char *name = nt_slice_dup(wanted);
    for (char *at = name; *at; at++)
        if (g_ascii_iscntrl(*at) || *at == '"' || *at == '\\')
            *at = ' ';
    for (guint i = 0; i < taken->len;) {
        if (g_ascii_strcasecmp(name, taken->pdata[i++]) == 0) {
            g_autofree char *clashing = name;
            name = g_strconcat("list_", clashing, NULL);
            i = 0;
        }
    }
    return name;
}

char **nt_lookup_columns(NtSlice page, gboolean summary)
{
    GPtrArray *names = g_ptr_array_new();
    for (const char *const *name = summary ? summary_columns : nt_sighting_columns; *name; name++)
        g_ptr_array_add(names, g_strdup(*name));
    g_ptr_array_add(names, g_strdup("line"));
    g_ptr_array_add(names, g_strdup("listed"));
    NtListPage list;
    nt_list_page_open(&list, page);
    for (guint i = 0; !list.in.failed && i < list.listed.columns; i++)
        g_ptr_array_add(names, distinct_name(list.names[i], names));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

static gboolean pulse(Answer *answer)
{
    return !answer->error && answer->task->pulse(answer->task->user_data, &answer->error);
}

static gboolean end_row(Answer *answer)
{
    NtRows *rows = answer->task->rows;
    const NtListed *listed = &answer->page.listed;
    nt_rows_int(rows, (gint64)listed->line);
    nt_rows_text(rows, listed->text);
    for (guint i = 0; i < listed->columns; i++)
        nt_rows_text(rows, listed->cells[i]);
    return pulse(answer);
}

static gboolean disagree(NtSlice listed, NtSlice seen)
{
    return listed.len && seen.len && !nt_slice_equal(listed, seen);
}

static gboolean is_other_note(const NtListed *listed, const NtRecord *record)
{
    return disagree(listed->value, record->text[NT_TEXT_VALUE]) ||
           (listed->currency.len &&
            disagree(listed->currency, nt_currency_code(record->text[NT_TEXT_CURRENCY])));
}

static void note_ends(Answer *answer, const NtRecord *record)
{
    gint64 time_ms = nt_record_time(record);
    for (guint is_last = 0; is_last < 2; is_last++) {
        End *end = &answer->ends[is_last];
        if (answer->sure > 1 && (is_last ? time_ms <= end->time_ms : time_ms > end->time_ms))
            continue;
        end->time_ms = time_ms;
        end->offset_minutes = record->offset_minutes;
        nt_put_slice(g_string_truncate(end->device, 0), record->text[NT_TEXT_DEVICE]);
        nt_put_slice(g_string_truncate(end->branch, 0), record->text[NT_TEXT_BRANCH]);
    }
}

static gboolean take_sighting(const NtSighting *sighting, gpointer user_data)
{
    Answer *answer = user_data;
    const NtLookupTask *task = answer->task;
    NtRecord record = sighting->record;
    if (!nt_filter_apply(&task->filter, &record))
        return TRUE;
    gboolean is_exact = answer->set ? !nt_serial_unread(&record.serial) : !answer->seeks_candidates;
    const char *match = nt_match_names[is_exact ? NT_MATCH_EXACT : NT_MATCH_POSSIBLE];
    const char *remark = NULL;
    if (is_other_note(&answer->page.listed, &record)) {
        match = "different";
        remark = "another currency or value than listed";
        answer->different++;
    } else if (is_exact || (answer->set && nt_selector_surely_holds(answer->set, &record.serial))) {
        remark = is_exact ? NULL : "listed whatever its unread characters are";
        answer->has_exact |= is_exact;
        answer->sure++;
        if (task->summary)
            note_ends(answer, &record);
    } else {
        answer->possible++;
    }
    if (task->summary)
        return TRUE;
    nt_rows_sighting_as(task->rows, &record, match, remark);
    return end_row(answer);
}

static void put_summary(Answer *answer, NtSlice serial, NtMatch match, const char *remark)
{
    NtRows *rows = answer->task->rows;
    nt_rows_text(rows, serial);
    nt_rows_string(rows, nt_match_names[match]);
    nt_rows_int(rows, answer->sure);
    for (const End *end = answer->ends; end < answer->ends + 2; end++) {
        if (answer->sure)
            nt_rows_time(rows, end->time_ms, end->offset_minutes);
        else
            nt_rows_string(rows, NULL);
        nt_rows_string(rows, answer->sure ? end->device->str : NULL);
        nt_rows_string(rows, answer->sure ? end->branch->str : NULL);
    }
    nt_rows_int(rows, answer->possible);
    nt_rows_int(rows, answer->different);
    nt_rows_string(rows, remark);
}

static void close_entry(Answer *answer, Kind kind, const NtSerial *serial)
{
    gboolean is_invalid = kind == KIND_INVALID && !answer->sure;
    answer->counts[answer->sure ? FOUND : is_invalid ? INVALID : NOT_FOUND]++;
    answer->counts[POSSIBLE] += answer->possible;
    answer->counts[DIFFERENT] += answer->different;
    if (answer->sure && !answer->task->summary)
        return;

    const NtListed *listed = &answer->page.listed;
    g_autoptr(GError) fault = NULL;
    char spelt[NT_SELECTOR_TEXT_BYTES];
    NtSlice text = listed->text;
    if (is_invalid)
        nt_listed_parse(listed, &(NtSelector){0}, &fault);
    else
        text = nt_slice(spelt, answer->set ? nt_selector_format(answer->set, spelt)
                                           : nt_serial_format(serial, spelt));
    NtMatch match = answer->has_exact ? NT_MATCH_EXACT
                    : answer->sure    ? NT_MATCH_POSSIBLE
                    : is_invalid      ? NT_MATCH_INVALID
                                      : NT_MATCH_NONE;
    const char *remark = fault ? fault->message : NULL;
    if (answer->task->summary)
        put_summary(answer, text, match, remark);
    else
        nt_rows_no_sighting(answer->task->rows, text, match, remark);
    end_row(answer);
}

static gboolean answer_entry(Answer *answer, guint index, GError **error)
{
    Kind kind = answer->kinds->data[index];
    answer->sure = answer->possible = answer->different = 0;
    answer->has_exact = answer->seeks_candidates = FALSE;
    answer->set =
        kind == KIND_SET ? &g_array_index(answer->sets, NtSelector, answer->sets_done) : NULL;
    if (answer->set
            ? !nt_set_lookup_get(answer->of_sets, answer->sets_done++, take_sighting, answer, error)
            : !nt_lookup_get(answer->exact, index, take_sighting, answer, error))
        return FALSE;
    answer->seeks_candidates = answer->task->possible && kind == KIND_SERIAL;
    if (answer->seeks_candidates &&
        !nt_candidates_get(answer->candidates, index, take_sighting, answer, error))
        return FALSE;
    close_entry(answer, kind, &g_array_index(answer->serials, NtSerial, index));
    return TRUE;
}

static gboolean sort_entries(Answer *answer, NtSlice page, GError **error)
{
    nt_list_page_open(&answer->page, page);
    while (nt_list_page_next(&answer->page)) {
        NtSelector selector;
        guint8 kind = !nt_listed_parse(&answer->page.listed, &selector, NULL) ? KIND_INVALID
                      : selector.kind == NT_SELECT_SERIAL                     ? KIND_SERIAL
                                                                              : KIND_SET;
        if (kind == KIND_SET) {
            g_array_append_val(answer->sets, selector);
            selector.first = (NtSerial){0};
        }
        g_array_append_val(answer->serials, selector.first);
        g_byte_array_append(answer->kinds, &kind, 1);
    }
    return !answer->page.in.failed ||
           nt_fail(error, NT_ERROR_INVALID, "the page of the list is malformed");
}

gboolean nt_lookup_answer(const NtLookupTask *task, NtSlice page, json_t *counts, GError **error)
{
    g_autoptr(GArray) serials = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    g_autoptr(GArray) sets = g_array_new(FALSE, FALSE, sizeof(NtSelector));
    g_autoptr(GByteArray) kinds = g_byte_array_new();
    g_autoptr(GString) first_device = g_string_new(NULL), first_branch = g_string_new(NULL);
    g_autoptr(GString) last_device = g_string_new(NULL), last_branch = g_string_new(NULL);
    Answer answer = {
        .task = task,
        .serials = serials,
        .sets = sets,
        .kinds = kinds,
        .ends = {{0, 0, first_device, first_branch}, {0, 0, last_device, last_branch}}};
    if (!sort_entries(&answer, page, error))
        return FALSE;
    g_autoptr(NtCandidates) candidates = nt_candidates_new(task->tables, serials);
    g_autoptr(NtLookup) exact = nt_lookup_run(task->tables, serials, error);
    g_autoptr(NtSetLookup) of_sets = exact ? nt_set_lookup_run(task->tables, sets, task->possible,
                                                               task->pulse, task->user_data, error)
                                           : NULL;
    answer.candidates = candidates;
    answer.exact = exact;
    answer.of_sets = of_sets;

    gboolean ok = of_sets != NULL;
    nt_list_page_open(&answer.page, page);
    for (guint i = 0; ok && !answer.error && nt_list_page_next(&answer.page); i++)
        ok = answer_entry(&answer, i, error);
    for (guint i = 0; i < COUNTS; i++)
        json_object_set_new(counts, count_names[i],
                            json_integer(nt_json_int(counts, count_names[i]) + answer.counts[i]));
    return nt_pass_on(ok, answer.error, error);
}
