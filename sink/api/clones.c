#include "lib/dispute/clones.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"

enum {
    SPEED_KMH = 300,
    MINUTES = 10,
    SPEED_KMH_MAX = 10000,
    MINUTES_MAX = 7 * 24 * 60,
    PAGE_FINDINGS_MAX = 10000,
};

static const char *const columns[] = {
    "serial",        "currency",       "value",         "edition",      "reason",
    "first_time",    "first_device",   "first_branch",  "first_event",  "first_transaction",
    "second_time",   "second_device",  "second_branch", "second_event", "second_transaction",
    "seconds_apart", "seconds_needed", "kilometres",    "remark",       NULL};

typedef struct {
    NtCall *call;
    guint64 limit;
} Listing;

static void put_side(NtRows *rows, const NtRecord *record)
{
    nt_rows_time(rows, record->time_ms, record->offset_minutes);
    nt_rows_text(rows, record->text[NT_TEXT_DEVICE]);
    nt_rows_text(rows, record->text[NT_TEXT_BRANCH]);
    nt_rows_string(rows, nt_event_names[record->event]);
    nt_rows_text(rows, record->text[NT_TEXT_TRANSACTION]);
}

static void put_if(NtRows *rows, gboolean applies, gint64 number)
{
    if (applies)
        nt_rows_int(rows, number);
    else
        nt_rows_string(rows, NULL);
}

static gboolean put_clone(const NtClone *clone, gpointer user_data)
{
    const Listing *listing = user_data;
    NtRows *rows = &listing->call->rows;
    if (rows->count == listing->limit)
        return FALSE;
    const NtRecord *first = clone->first, *second = clone->second;
    char serial[NT_SERIAL_TEXT_BYTES];
    nt_rows_text(rows, nt_slice(serial, nt_serial_format(&first->serial, serial)));
    nt_rows_text(rows, first->text[NT_TEXT_CURRENCY]);
    nt_rows_decimal(rows, first->text[NT_TEXT_VALUE]);
    nt_rows_text(rows, (first->text[NT_TEXT_EDITION].len ? first : second)->text[NT_TEXT_EDITION]);
    nt_rows_string(rows, clone->is_in_one_payout ? "twice-in-payout" : "too-fast");
    put_side(rows, first);
    put_side(rows, second);
    nt_rows_int(rows, (second->time_ms - first->time_ms) / 1000);
    put_if(rows, !clone->is_in_one_payout, clone->seconds_needed);
    put_if(rows, clone->kilometres >= 0, (gint64)(clone->kilometres + 0.5));
    nt_rows_string(rows, clone->doubt);
    nt_call_relieve(listing->call);
    return TRUE;
}

static gboolean answer_clones(NtCall *call, GError **error)
{
    NtFilter filter;
    NtCloneSearch search = {.filter = &filter, .speed_kmh = SPEED_KMH, .minutes = MINUTES};
    Listing listing = {call, G_MAXUINT64};
    g_autofree char *next = NULL;
    if (!nt_call_filter(call, &filter, error) ||
        !nt_call_number(call, "speed", 1, SPEED_KMH_MAX, &search.speed_kmh, error) ||
        !nt_call_number(call, "minutes", 0, MINUTES_MAX, &search.minutes, error) ||
        !nt_call_flag(call, "doubtful", &search.with_doubtful, error) ||
        !nt_call_number(call, "limit", 1, PAGE_FINDINGS_MAX, &listing.limit, error) ||
        !nt_call_start_rows(call, columns, error) ||
        !nt_clones_find(call->sink->tables, &search, nt_call_text(call, "position"), put_clone,
                        &listing, &next, error))
        return FALSE;
    nt_call_summarise(call, "doubtful_left_out", (gint64)search.doubtful_left_out);
    if (next)
        json_object_set_new(call->summary, "next", json_string(next));
    return TRUE;
}

const NtRoute nt_clones_routes[] = {
    {"GET", "/v1/clones", NT_ROLE_AUDITOR, answer_clones,
     "speed minutes doubtful limit position format " NT_FILTER_PARAMETERS, 0},
    {0},
};
