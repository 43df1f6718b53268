/* Trace and search. */
#include "lib/query/trace.h"
#include "lib/base/error.h"
#include "lib/query/page.h"
#include "lib/write/sighting.h"
#include "sink/api/asking.h"
#include "sink/api/evidence.h"
#include "sink/api/fsn_answer.h"
#include "sink/api/routes.h"

enum {
    PAGE_SIGHTINGS_MAX = 10000
};

static const char *remark_on(const NtQuestion *question, const NtHit *hit)
{
    if (hit->likely_misread)
        return "likely misread";
    gboolean is_whole = nt_serial_unread(&hit->record.serial) == 0;
    return question->traced && hit->match == NT_MATCH_POSSIBLE && is_whole ? "other letter case"
                                                                           : NULL;
}

static gboolean put_pages(NtCall *call, const NtQuestion *question, GError **error)
{
    g_autoptr(NtFsnAnswer) fsn = nt_fsn_answer_start(call);
    if (!fsn && !nt_call_start_rows(call, nt_sighting_columns, error))
        return FALSE;
    gint64 counts[NT_MATCHES] = {0};
    g_autofree char *position = g_strdup(nt_call_text(call, "position"));
    do {
        g_autoptr(NtHitPage) page = nt_hit_page_read(question, position, error);
        if (!page || (fsn && !nt_fsn_answer_put_hits(fsn, page->hits, question->filter, error)))
            return FALSE;
        for (guint i = 0; i < page->hits->len; i++) {
            const NtHit *hit = &g_array_index(page->hits, NtHit, i);
            if (!fsn)
                nt_rows_sighting(&call->rows, &hit->record, hit->match, remark_on(question, hit));
            counts[hit->match]++;
        }
        nt_call_relieve(call);
        g_free(position);
        position = g_steal_pointer(&page->next);
    } while (position && !nt_call_text(call, "limit"));

    for (NtMatch match = NT_MATCH_EXACT; match <= NT_MATCH_NEAR; match++)
        nt_call_summarise(call, nt_match_names[match], counts[match]);
    if (position)
        json_object_set_new(call->summary, "next", json_string(position));
    return !fsn || nt_fsn_answer_finish(fsn, error);
}

static gboolean answer(NtCall *call, NtQuestion question, GError **error)
{
    NtFilter filter;
    guint64 limit = PAGE_SIGHTINGS_MAX;
    if (!nt_call_filter(call, &filter, error) ||
        !nt_call_number(call, "limit", 1, PAGE_SIGHTINGS_MAX, &limit, error))
        return FALSE;
    question.filter = &filter;
    question.limit = (guint)limit;
    gboolean needs_evidence = !nt_call_text(call, "position");

    /* Evidence must be older than the read that it vouches for. A trace is cheaper than evidence,
     * so it is tried first, and again if it finds nothing. */
    if (question.traced && needs_evidence) {
        if (!put_pages(call, &question, error))
            return FALSE;
        if (nt_json_int(call->summary, "exact") > 0)
            return TRUE;
        g_string_truncate(call->answer, 0);
        g_clear_pointer(&call->overflow, fclose);
    }
    if (needs_evidence && !nt_call_add_evidence(call, error))
        return FALSE;
    g_autoptr(NtPlan) plan = NULL;
    if (question.search)
        question.plan = plan = nt_search_plan(call->sink->tables, question.search);
    return put_pages(call, &question, error);
}

static gboolean read_selector(const NtCall *call, const char *name, NtSelector *selector,
                              GError **error)
{
    const char *text = nt_call_required(call, name, error);
    if (!text)
        return FALSE;
    gboolean is_prefix = g_str_equal(name, "prefix"), ok;
    if (is_prefix || g_str_equal(name, "suffix"))
        ok =
            nt_selector_parse_end(nt_slice_of_text(text),
                                  is_prefix ? NT_SELECT_PREFIX : NT_SELECT_SUFFIX, selector, error);
    else
        ok = nt_selector_parse(nt_slice_of_text(text), selector, error) &&
             (selector->last.len || !g_str_equal(name, "range") ||
              nt_fail(error, NT_ERROR_INVALID, "expected FIRST..LAST"));
    if (!ok)
        g_prefix_error(error, "%s \"%.70s\": ", name, text);
    return ok;
}

static gboolean answer_trace(NtCall *call, GError **error)
{
    NtSearch search = {0};
    gboolean with_near = FALSE;
    if (!read_selector(call, "serial", &search.selector, error) ||
        !nt_call_flag(call, "near", &with_near, error))
        return FALSE;
    if (search.selector.kind != NT_SELECT_SERIAL)
        return with_near ? nt_fail(error, NT_ERROR_INVALID, "near needs one whole serial")
                         : answer(call, (NtQuestion){.search = &search}, error);
    const NtSerial *serial = &search.selector.first;
    g_autoptr(NtPlan) plan = nt_trace_plan(call->sink->tables, serial, with_near);
    return answer(call, (NtQuestion){.plan = plan, .traced = serial}, error);
}

static gboolean answer_search(NtCall *call, GError **error)
{
    static const char *const ways[] = {"pattern", "prefix", "suffix", "range"};
    const char *way = NULL;
    guint given = 0;
    for (guint i = 0; i < G_N_ELEMENTS(ways); i++) {
        given += nt_call_text(call, ways[i]) != NULL;
        way = nt_call_text(call, ways[i]) ? ways[i] : way;
    }
    if (given != 1)
        return nt_fail(error, NT_ERROR_INVALID,
                       "give one of a pattern, a prefix, a suffix or a range");
    NtSearch search = {0};
    return read_selector(call, way, &search.selector, error) &&
           nt_call_flag(call, "possible", &search.with_possible, error) &&
           answer(call, (NtQuestion){.search = &search}, error);
}

#define PAGED "limit position format " NT_FILTER_PARAMETERS

const NtRoute nt_trace_routes[] = {
    {"GET", "/v1/trace", NT_ROLE_TELLER, answer_trace, "serial near " PAGED, 0},
    {"GET", "/v1/search", NT_ROLE_TELLER, answer_search,
     "pattern prefix suffix range possible " PAGED, 0},
    {0},
};
