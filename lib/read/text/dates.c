#include "lib/read/text/dates.h"

#include "lib/base/error.h"
#include "lib/note/timestamp.h"
#include "lib/read/text/input.h"

#define EXAMPLE "write it like 2021-02-24 13:13:00"
#define ORDER_ADVICE "give --date-order dmy, mdy or ymd, or " EXAMPLE
#define UNREADABLE "not a date and time; " EXAMPLE

enum {
    EXCEL_DAYS_BEFORE_1970 = 25569,
    DAY_SECONDS = 24 * 60 * 60,
};

typedef struct {
    NtSlice rest;
    NtDateOrder order;
    NtWallTime wall;
    int millisecond;
    gboolean has_offset;
    int offset_minutes;
} Parse;

static inline guint8 next_byte(const Parse *parse)
{
    return parse->rest.len ? parse->rest.data[0] : 0;
}

static inline void advance(Parse *parse, gsize len)
{
    parse->rest = nt_slice(parse->rest.data + len, parse->rest.len - len);
}

static inline gboolean take(Parse *parse, const char *text)
{
    return nt_strip_prefix(&parse->rest, text);
}

static gboolean take_word(Parse *parse, const char *word)
{
    gsize len = strlen(word);
    if (parse->rest.len < len || g_ascii_strncasecmp((const char *)parse->rest.data, word, len))
        return FALSE;
    advance(parse, len);
    return TRUE;
}

static inline void skip_spaces(Parse *parse)
{
    while (take(parse, " ") || take(parse, "\u00A0") || take(parse, "\u202F"))
        continue;
}

static inline gsize digits_ahead(const Parse *parse)
{
    gsize len = 0;
    while (len < parse->rest.len && (guint)(parse->rest.data[len] - '0') < 10)
        len++;
    return len;
}

/* Returns how many digits it took. */
static inline int take_number(Parse *parse, int digits_max, int *number)
{
    int digits = 0, value = 0;
    for (; digits < digits_max && (guint)(next_byte(parse) - '0') < 10; digits++) {
        value = value * 10 + next_byte(parse) - '0';
        advance(parse, 1);
    }
    *number = value;
    return digits;
}

/* The first `digits` decimal places, as a whole number. */
static int take_fraction(Parse *parse, int digits)
{
    int fraction = 0;
    if (take(parse, ".") || take(parse, ",")) {
        for (int taken = take_number(parse, digits, &fraction); taken < digits; taken++)
            fraction *= 10;
        advance(parse, digits_ahead(parse));
    }
    return fraction;
}

/* Takes an English name by its first three letters, and returns its number from 1, or 0. */
static int take_name(Parse *parse, const char *names)
{
    if (parse->rest.len < 3 || (guint)(next_byte(parse) - '0') < 10)
        return 0;
    for (int i = 0; names[3 * i]; i++) {
        if (g_ascii_strncasecmp((const char *)parse->rest.data, names + 3 * i, 3) == 0) {
            while (g_ascii_isalpha(next_byte(parse)))
                advance(parse, 1);
            return i + 1;
        }
    }
    return 0;
}

typedef struct {
    int value;
    int digits; /* 0 for a month's name */
} DatePart;

static gboolean take_date_part(Parse *parse, DatePart *part)
{
    part->digits = take_number(parse, 4, &part->value);
    if (part->digits == 0)
        part->value = take_name(parse, "janfebmaraprmayjunjulaugsepoctnovdec");
    return part->digits || part->value;
}

/* Returns the mark's first byte. */
static guint8 take_date_mark(Parse *parse)
{
    if (g_ascii_isalpha(next_byte(parse)))
        (void)(take(parse, "st") || take(parse, "nd") || take(parse, "rd") || take(parse, "th"));
    guint8 mark = next_byte(parse);
    (void)(take(parse, "-") || take(parse, "/") || take(parse, ".") || take(parse, ",") ||
           take(parse, "年") || take(parse, "月"));
    skip_spaces(parse);
    return mark;
}

/* Returns why the order of the parts cannot be told, or NULL. */
static const char *order_date(const DatePart parts[3], guint8 mark, NtDateOrder order,
                              NtWallTime *wall)
{
    if (parts[0].digits == 4 || (order == NT_DATE_ORDER_YMD && parts[0].digits == 2)) {
        *wall = (NtWallTime){.year = parts[0].value + (parts[0].digits == 2 ? 2000 : 0),
                             .month = parts[1].value,
                             .day = parts[2].value};
        return parts[2].digits ? NULL : UNREADABLE;
    }
    if (parts[2].digits != 2 && parts[2].digits != 4)
        return UNREADABLE;
    gboolean named = !parts[0].digits || !parts[1].digits;
    gboolean month_first = !parts[0].digits || (!named && parts[1].value > 12 && mark != '.');
    gboolean short_year = parts[2].digits == 2;
    gboolean stated = order == NT_DATE_ORDER_DMY || order == NT_DATE_ORDER_MDY;
    if (!named && stated)
        month_first = order == NT_DATE_ORDER_MDY;
    if (!named && !stated && short_year && !month_first)
        return "the year has two digits, so the order of the date is ambiguous; " ORDER_ADVICE;
    /* No country writes the month first with dots. */
    if (!named && !stated && !month_first && mark != '.' && parts[0].value <= 12 &&
        parts[0].value != parts[1].value)
        return "the date is ambiguous, as day and month could be swapped; " ORDER_ADVICE;
    *wall = (NtWallTime){.year = parts[2].value + (short_year ? 2000 : 0),
                         .month = parts[!month_first].value,
                         .day = parts[month_first].value};
    return NULL;
}

static const char *take_date(Parse *parse)
{
    if (digits_ahead(parse) >= 8) {
        take_number(parse, 4, &parse->wall.year);
        take_number(parse, 2, &parse->wall.month);
        take_number(parse, 2, &parse->wall.day);
        return NULL;
    }
    if (take_name(parse, "montuewedthufrisatsun"))
        take_date_mark(parse);
    DatePart parts[3];
    guint8 mark = 0;
    for (int i = 0; i < 3; i++) {
        if (i)
            mark = take_date_mark(parse);
        if (!take_date_part(parse, &parts[i]))
            return UNREADABLE;
    }
    take(parse, "日");
    return order_date(parts, mark, parse->order, &parse->wall);
}

/* The hours that AM or PM adds, or -1. */
static int take_half_of_day(Parse *parse)
{
    skip_spaces(parse);
    if (next_byte(parse) < 'A')
        return -1;
    if (take_word(parse, "am") || take_word(parse, "a.m.") || take(parse, "上午"))
        return 0;
    return take_word(parse, "pm") || take_word(parse, "p.m.") || take(parse, "下午") ? 12 : -1;
}

static gboolean take_time_of_day(Parse *parse)
{
    NtWallTime *wall = &parse->wall;
    int half = take_half_of_day(parse);
    skip_spaces(parse);
    gsize run = digits_ahead(parse);
    gboolean compact = run == 6 || run == 9;
    if (!take_number(parse, 2, &wall->hour) ||
        !(compact || take(parse, ":") || take(parse, "时") || take(parse, "点")) ||
        !take_number(parse, 2, &wall->minute))
        return FALSE;
    if (compact || take(parse, ":") || (take(parse, "分") && digits_ahead(parse))) {
        if (!take_number(parse, 2, &wall->second))
            return FALSE;
        parse->millisecond = take_fraction(parse, 3);
        if (run == 9)
            take_number(parse, 3, &parse->millisecond);
        take(parse, "秒");
    }
    if (half < 0)
        half = take_half_of_day(parse);
    if (half >= 0 && wall->hour <= 12)
        wall->hour = wall->hour % 12 + half;
    return half != 0 || wall->hour < 12;
}

static gboolean take_offset(Parse *parse)
{
    skip_spaces(parse);
    if (next_byte(parse) >= 'A')
        parse->has_offset =
            take_word(parse, "z") || take_word(parse, "utc") || take_word(parse, "gmt");
    int sign = take(parse, "+") ? 1 : take(parse, "-") || take(parse, "\u2212") ? -1 : 0;
    if (sign) {
        int hours, minutes;
        if (digits_ahead(parse) == 3 || !take_number(parse, 2, &hours))
            return FALSE;
        gboolean colon = take(parse, ":");
        int digits = take_number(parse, 2, &minutes);
        if (digits == 1 || (colon && !digits) || hours > 23 || minutes > 59)
            return FALSE;
        parse->has_offset = TRUE;
        parse->offset_minutes = sign * (hours * 60 + minutes);
    }
    return parse->rest.len == 0;
}

static const char *read_spelled(Parse *parse, gint64 *local_ms)
{
    const char *fault = take_date(parse);
    if (fault)
        return fault;
    (void)(take(parse, "T") || take(parse, "t") || take(parse, ",") || take(parse, "_") ||
           take(parse, " at "));
    if (parse->rest.len == 0)
        return "the date has no time of day; " EXAMPLE;
    if (!take_time_of_day(parse) || !take_offset(parse))
        return UNREADABLE;
    if (!nt_wall_time_ms(&parse->wall, local_ms))
        return "there is no such date or time between 1970 and 9999";
    *local_ms += parse->millisecond;
    return NULL;
}

/* Excel's days since 1900. With fewer than five decimals the second would be a guess. */
static const char *read_excel_days(Parse *parse, gint64 *local_ms)
{
    int days;
    take_number(parse, 5, &days);
    if (parse->rest.len < 1 + 5)
        return "a spreadsheet's day number is too coarse for a time; " EXAMPLE;
    gint64 billionths = take_fraction(parse, 9);
    gint64 seconds = (billionths * DAY_SECONDS + 500000000) / 1000000000;
    *local_ms = ((gint64)(days - EXCEL_DAYS_BEFORE_1970) * DAY_SECONDS + seconds) * 1000;
    return parse->rest.len ? UNREADABLE : NULL;
}

static const char *read_unix_time(Parse *parse, const NtClock *clock, gint64 *local_ms)
{
    int high, low;
    take_number(parse, 5, &high);
    take_number(parse, 5, &low);
    if (!take_number(parse, 3, &parse->millisecond))
        parse->millisecond = take_fraction(parse, 3);
    gint64 time_ms = ((gint64)high * 100000 + low) * 1000 + parse->millisecond;
    parse->has_offset = TRUE;
    parse->offset_minutes = nt_time_zone_offset_minutes(clock->zone, time_ms);
    *local_ms = time_ms + (gint64)parse->offset_minutes * 60000;
    return parse->rest.len ? UNREADABLE : NULL;
}

static const char *place_in_zone(Parse *parse, NtClock *clock, gint64 local_ms)
{
    switch (nt_clock_offset(clock, local_ms, &parse->offset_minutes)) {
    case NT_LOCAL_TIME_REPEATED:
        return "the local time is ambiguous, as the clocks went back over it; add its offset";
    case NT_LOCAL_TIME_SKIPPED:
        return "the local time does not exist, as the clocks went forward over it; add its offset";
    default:
        return NULL;
    }
}

gboolean nt_date_parse(NtSlice text, NtClock *clock, gint64 *time_ms, int *offset_minutes,
                       GError **error)
{
    Parse parse = {.rest = text, .order = clock->date_order};
    gint64 local_ms = 0;
    skip_spaces(&parse);
    gsize digits = digits_ahead(&parse);
    const char *fault;
    if (digits == 5)
        fault = read_excel_days(&parse, &local_ms);
    /* From 2033 on, a Unix time would look like the start of a date. */
    else if ((digits == 10 || digits == 13) && next_byte(&parse) == '1')
        fault = read_unix_time(&parse, clock, &local_ms);
    else
        fault = read_spelled(&parse, &local_ms);
    if (!fault && !parse.has_offset)
        fault = place_in_zone(&parse, clock, local_ms);
    *offset_minutes = parse.offset_minutes;
    *time_ms = local_ms - (gint64)parse.offset_minutes * 60000;
    if (!fault && (*time_ms < 0 || *time_ms > NT_TIME_MAX))
        fault = "the time is not between 1970 and 9999";
    return !fault || nt_fail(error, NT_ERROR_INVALID, "%s", fault);
}
