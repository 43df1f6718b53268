#include "lib/read/fields.h"

#include "lib/base/error.h"
#include "lib/note/normal.h"
#include "lib/note/short_text.h"
#include "lib/read/text/dates.h"
#include "lib/read/text/numbers.h"

#define SCIENTIFIC                                                                                 \
    "a spreadsheet has turned it into a number like 1.23E+09; format the column as text and "      \
    "enter it again"

enum {
    TEXT_COLUMNS = (1 << NT_TEXTS) - 1,
    TIME_COLUMNS = 1 << NT_COLUMN_TIME | 1 << NT_COLUMN_DATE,
    CHOICE_COLUMNS = 1 << NT_COLUMN_EVENT | 1 << NT_COLUMN_VERDICT | 1 << NT_COLUMN_OUTCOME,
};

/* Most cells repeat the one above, and then the record's field is simply left as it is. */
typedef struct {
    GString *raw;
    GString *number, *scratch; /* what the normal form may point into, besides `raw` */
    gboolean valid;
} LastCell;

struct NtFields {
    NtRecord record;
    NtClock clock;
    NtSlice default_device;
    gboolean comma_may_be_decimal;
    LastCell last[NT_COLUMNS];
    GString *joined_time;
};

NtFields *nt_fields_new(const NtReadOptions *options, gboolean comma_may_be_decimal)
{
    NtFields *fields = g_new0(NtFields, 1);
    fields->clock.zone = options->zone;
    fields->clock.date_order = nt_date_order_find(options->date_order);
    fields->default_device = nt_slice_of_text(options->device);
    fields->comma_may_be_decimal = comma_may_be_decimal;
    for (int i = 0; i < NT_COLUMNS; i++)
        fields->last[i] =
            (LastCell){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL), FALSE};
    fields->joined_time = g_string_new(NULL);
    return fields;
}

void nt_fields_free(NtFields *fields)
{
    for (int i = 0; i < NT_COLUMNS; i++) {
        g_string_free(fields->last[i].raw, TRUE);
        g_string_free(fields->last[i].number, TRUE);
        g_string_free(fields->last[i].scratch, TRUE);
    }
    g_string_free(fields->joined_time, TRUE);
    g_free(fields);
}

static NtSlice currency_code(NtSlice name)
{
    static const char *const codes[][2] = {{"人民币", "CNY"}, {"美元", "USD"}, {"欧元", "EUR"},
                                           {"港币", "HKD"},   {"英镑", "GBP"}, {"日元", "JPY"}};
    for (gsize i = 0; i < G_N_ELEMENTS(codes); i++)
        if (nt_slice_equal(name, nt_slice_of_text(codes[i][0])))
            return nt_slice_of_text(codes[i][1]);
    return name;
}

/* What databases and spreadsheets write for nothing. In free text these could be meant. */
static gboolean means_nothing(NtSlice cell)
{
    static const char *const words[] = {"n/a", "#n/a", "na", "null", "none", "nan", "-", "\\n"};
    for (gsize i = 0; cell.len && !g_ascii_isdigit(cell.data[0]) && i < G_N_ELEMENTS(words); i++)
        if (cell.len == strlen(words[i]) &&
            g_ascii_strncasecmp((const char *)cell.data, words[i], cell.len) == 0)
            return TRUE;
    return cell.len == 0;
}

/* Undoes what a spreadsheet does to a field. The result may lie in `number`. */
static gboolean undress(const NtFields *fields, NtText field, NtSlice *text, GString *number,
                        GError **error)
{
    gboolean decimal = field == NT_TEXT_VALUE || field == NT_TEXT_AMOUNT;
    if ((decimal || field == NT_TEXT_CURRENCY || field == NT_TEXT_EDITION) &&
        means_nothing(*text)) {
        text->len = 0;
    } else if (field == NT_TEXT_CURRENCY) {
        *text = currency_code(*text);
    } else if (field != NT_TEXT_ACCOUNT && nt_cell_is_scientific(*text)) {
        /* Only a face value has so few digits that none can have been lost. */
        if (field != NT_TEXT_VALUE)
            return nt_fail(error, NT_ERROR_INVALID, SCIENTIFIC);
        *text = nt_number_without_exponent(*text, number);
    } else if (decimal) {
        if (!nt_number_plain(*text, fields->comma_may_be_decimal, number, error))
            return FALSE;
        *text = nt_slice_of_buffer(number);
    } else if (field == NT_TEXT_EDITION && text->len > 4 && nt_number_is_year(*text, number)) {
        *text = nt_slice(number->str, 4);
    }
    return TRUE;
}

/* Such as 100 or 2015. These change from note to note, and are in normal form already. */
static gboolean is_small_number(NtSlice text)
{
    gsize digits = 0;
    while (digits < text.len && (guint)(text.data[digits] - '0') < 10)
        digits++;
    return digits == text.len && digits >= 1 && digits <= 4 && text.data[0] != '0';
}

static gboolean read_text(NtFields *fields, NtText field, NtSlice text, GError **error)
{
    NtSlice *out = &fields->record.text[field];
    LastCell *last = &fields->last[field];
    if ((field == NT_TEXT_VALUE || field == NT_TEXT_EDITION) && is_small_number(text))
        *out = text;
    else if (!undress(fields, field, &text, last->number, error) ||
             !nt_text_normalise(field, text, last->scratch, out, error))
        return FALSE;
    if (field == NT_TEXT_DEVICE && out->len == 0)
        *out = fields->default_device;
    return field != NT_TEXT_DEVICE || out->len || nt_fail(error, NT_ERROR_INVALID, "it is missing");
}

static gboolean read_choice(NtColumn column, NtSlice word, guint8 *choice, GError **error)
{
    int found = word.len ? nt_choice_find(column, word) : 0;
    if (found < 0 && column != NT_COLUMN_EVENT && means_nothing(word))
        found = 0;
    if (found < 0) {
        const char *const *names = nt_choice_names(column);
        g_autofree char *known = g_strjoinv(", ", (char **)names + (names[0][0] == '\0'));
        return nt_fail(error, NT_ERROR_INVALID, "it is not one of %s", known);
    }
    *choice = (guint8)found;
    return TRUE;
}

static gboolean read_time(NtFields *fields, NtSlice text, GError **error)
{
    int offset;
    if (text.len == 0)
        return nt_fail(error, NT_ERROR_INVALID, "it is missing");
    if (!nt_date_parse(nt_cell_without_text_marks(text), &fields->clock, &fields->record.time_ms,
                       &offset, error))
        return FALSE;
    fields->record.offset_minutes = (gint16)offset;
    return TRUE;
}

static gboolean read_changed(NtFields *fields, NtColumn column, NtSlice cell, GError **error)
{
    LastCell *last = &fields->last[column];
    last->raw->len = 0;
    nt_put_slice(last->raw, cell);
    cell = nt_slice_of_buffer(last->raw);
    switch (column) {
    case NT_COLUMN_TIME:
        return last->valid = read_time(fields, cell, error);
    case NT_COLUMN_EVENT:
        return last->valid = read_choice(column, cell, &fields->record.event, error);
    case NT_COLUMN_VERDICT:
        return last->valid = read_choice(column, cell, &fields->record.verdict, error);
    case NT_COLUMN_OUTCOME:
        return last->valid = read_choice(column, cell, &fields->record.outcome, error);
    default:
        return last->valid = read_text(fields, (NtText)column, cell, error);
    }
}

G_ALWAYS_INLINE static inline gboolean read_cell(NtFields *fields, NtColumn column, NtSlice cell,
                                                 GError **error)
{
    const LastCell *last = &fields->last[column];
    return (last->valid && nt_short_equal(cell, nt_slice_of_buffer(last->raw))) ||
           read_changed(fields, column, cell, error);
}

static gboolean read_serial(NtRecord *record, NtSlice cell, GError **error)
{
    record->serial = (NtSerial){0};
    if (record->event == NT_EVENT_STATUS)
        return cell.len == 0 || nt_fail(error, NT_ERROR_INVALID, "a status event has no serial");
    if (cell.len == 0)
        return nt_fail(error, NT_ERROR_INVALID, "it is missing");
    if (nt_cell_is_scientific(cell))
        return nt_fail(error, NT_ERROR_INVALID, SCIENTIFIC);
    return nt_serial_parse(nt_cell_without_text_marks(cell), &record->serial, error);
}

/* A time of day alone is completed by the date column. */
static NtSlice whole_time(NtFields *fields, NtSlice date, NtSlice time)
{
    if (date.len == 0 || time.len == 0)
        return date.len ? date : time;
    gint64 time_ms;
    int offset;
    if (time.len >= sizeof "1/1/2021 1:1" &&
        nt_date_parse(time, &fields->clock, &time_ms, &offset, NULL))
        return time;
    /* A spreadsheet may give a date its midnight. */
    NtSlice midnight = nt_slice_of_text("00:00:00");
    if (date.len > midnight.len + 1 &&
        nt_slice_equal(nt_slice(date.data + date.len - midnight.len, midnight.len), midnight))
        date.len -= midnight.len + 1;
    fields->joined_time->len = 0;
    nt_put_slice(fields->joined_time, date);
    nt_put_byte(fields->joined_time, ' ');
    nt_put_slice(fields->joined_time, time);
    return nt_slice_of_buffer(fields->joined_time);
}

static inline gboolean read_cells(NtFields *fields, const NtSlice cells[NT_COLUMNS],
                                  guint32 columns, NtColumn *culprit, GError **error)
{
    for (; columns; columns &= columns - 1) {
        *culprit = __builtin_ctz(columns);
        if (!read_cell(fields, *culprit, cells[*culprit], error))
            return FALSE;
    }
    return TRUE;
}

static NtRecord *read_columns(NtFields *fields, const NtSlice cells[NT_COLUMNS], guint32 columns,
                              NtColumn *culprit, GError **error)
{
    if (!read_cells(fields, cells, columns & CHOICE_COLUMNS, culprit, error))
        return NULL;
    *culprit = NT_COLUMN_SERIAL;
    if (!read_serial(&fields->record, cells[NT_COLUMN_SERIAL], error))
        return NULL;
    if (columns & TIME_COLUMNS &&
        !read_cell(fields, *culprit = NT_COLUMN_TIME,
                   whole_time(fields, cells[NT_COLUMN_DATE], cells[NT_COLUMN_TIME]), error))
        return NULL;
    if (!read_cells(fields, cells, columns & TEXT_COLUMNS, culprit, error))
        return NULL;
    fields->record.supplied = cells[NT_COLUMN_EVENT].len ? 0 : NT_SUPPLIED_EVENT;
    return &fields->record;
}

NtRecord *nt_fields_read(NtFields *fields, const NtSlice cells[NT_COLUMNS], NtColumn *culprit,
                         GError **error)
{
    return read_columns(fields, cells, G_MAXUINT32, culprit, error);
}

NtRecord *nt_fields_read_changes(NtFields *fields, const NtSlice cells[NT_COLUMNS], guint32 changed)
{
    NtColumn culprit;
    return read_columns(fields, cells, changed, &culprit, NULL);
}

gboolean nt_fields_say_not_found(const NtSlice cells[NT_COLUMNS])
{
    return cells[NT_COLUMN_TIME].len == 0 &&
           (nt_slice_equal(cells[NT_COLUMN_MATCH], nt_slice_of_text("none")) ||
            nt_slice_equal(cells[NT_COLUMN_MATCH], nt_slice_of_text("invalid")));
}
