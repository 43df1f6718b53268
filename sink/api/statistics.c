#include "lib/query/statistics.h"
#include "lib/base/error.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"

static gboolean read_choice(const NtCall *call, const char *name, const char *const words[3],
                            guint *choice, GError **error)
{
    const char *text = nt_call_text(call, name);
    for (guint i = 0; text && i < 3; i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *choice = i;
            return TRUE;
        }
    }
    return !text || nt_fail(error, NT_ERROR_INVALID, "%s \"%.40s\": expected %s, %s or %s", name,
                            text, words[0], words[1], words[2]);
}

/* Both "10:00" and "09:59" are taken for the end of the quarter before ten. */
static gboolean round_period(NtFilter *filter, GError **error)
{
    gint64 to_ms = (filter->to_ms + 60000) / NT_QUARTER_MS * NT_QUARTER_MS;
    gboolean is_round = filter->from_ms % NT_QUARTER_MS == 0 && filter->to_ms <= to_ms + 1;
    filter->to_ms = to_ms;
    return (is_round && filter->from_ms < to_ms) ||
           nt_fail(error, NT_ERROR_INVALID, "from and to must span whole quarters of an hour");
}

static void put_ratio(NtRows *rows, guint64 part, guint64 whole, int decimals)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    gsize len = (gsize)g_snprintf(text, sizeof text, "%" G_GUINT64_FORMAT ".", part / whole);
    for (guint64 rest = part % whole; rest && decimals-- > 0; rest = rest * 10 % whole)
        text[len++] = (char)('0' + rest * 10 / whole);
    while (text[len - 1] == '0')
        len--;
    nt_rows_decimal(rows, nt_slice(text, len - (text[len - 1] == '.')));
}

static void put_group(NtCall *call, NtPeriod period, const NtQuarter *group)
{
    NtRows *rows = &call->rows;
    char date[NT_TIME_TEXT_BYTES];
    nt_time_format(MAX(group->start_ms, 0), 0, date);
    if (period == NT_PER_DAY)
        nt_rows_text(rows, nt_slice(date, strlen("2024-05-01")));
    else
        nt_call_put_time(call, group->start_ms);
    nt_rows_text(rows, group->device);
    nt_rows_text(rows, group->branch);
    nt_rows_text(rows, group->currency);
    nt_rows_int(rows, (gint64)group->counts.notes);
    put_ratio(rows, group->counts.value, NT_VALUE_SCALE, 3);
    nt_rows_int(rows, (gint64)group->counts.suspect);
    put_ratio(rows, group->counts.suspect, group->counts.notes, 6);
    nt_rows_int(rows, (gint64)group->counts.unread);
    put_ratio(rows, group->counts.unread, group->counts.notes, 6);
    nt_call_relieve(call);
}

static gboolean answer_statistics(NtCall *call, GError **error)
{
    static const char *const columns[] = {"period", "device",      "branch",  "currency",
                                          "notes",  "value",       "suspect", "suspect_rate",
                                          "unread", "unread_rate", NULL};
    static const char *const groupings[] = {"bank", "branch", "device"};
    static const char *const periods[] = {"hour", "day", "total"};
    NtFilter filter;
    guint grouping = NT_BY_BANK, period = NT_PER_DAY;
    if (!nt_call_filter(call, &filter, error) || !round_period(&filter, error) ||
        !read_choice(call, "by", groupings, &grouping, error) ||
        !read_choice(call, "per", periods, &period, error) ||
        !nt_call_start_rows(call, columns, error))
        return FALSE;

    NtStatisticsQuery query = {&filter, grouping, period, call->sink->config->zone};
    g_autoptr(GStringChunk) bytes = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) groups = nt_statistics(call->sink->tables, &query, bytes, error);
    for (guint i = 0; groups && i < groups->len; i++)
        put_group(call, period, groups->pdata[i]);
    return groups != NULL;
}

const NtRoute nt_statistics_routes[] = {
    {"GET", "/v1/statistics", NT_ROLE_AUDITOR, answer_statistics,
     "by per from to device branch currency format", 0},
    {0},
};
