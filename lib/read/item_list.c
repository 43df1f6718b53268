/* XFS4IoT's CashManagement.GetItemInfo completions, with a wrapper that says when and what for. */
#include "lib/base/error.h"
#include "lib/base/json.h"
#include "lib/read/atm_note.h"

#define LIST_KEY "\"itemsList\""

enum {
    MESSAGE_BYTES_MAX = 32 << 20,
    /* Bytes alone do not bound a parsed tree: an empty object takes a hundred times its text. */
    MESSAGE_VALUES_MAX = 100000,
};

typedef struct {
    NtReading *reading;
    NtFields *fields;
    guint64 number;   /* of the message */
    GPtrArray *texts; /* what the cells point to, besides the message */
} Lists;

gboolean nt_item_list_ahead(NtInput *input)
{
    NtSlice ahead = nt_input_peek(input, NT_INPUT_WINDOW_BYTES);
    nt_strip_prefix(&ahead, "\xEF\xBB\xBF");
    ahead = nt_trimmed(ahead);
    return ahead.len && (ahead.data[0] == '{' || ahead.data[0] == '[') &&
           g_strstr_len((const char *)ahead.data, (gssize)ahead.len, LIST_KEY);
}

typedef struct {
    guint depth, values, lines;
    gboolean in_string, escaped, ended;
} Framing;

/* Whether `byte` is part of a message. A line that was cut short ends where the next one starts. */
static gboolean frame_byte(Framing *framing, const GString *message, guint8 byte)
{
    if (framing->in_string) {
        framing->ended = byte == '\n';
        framing->in_string = byte != '"' || framing->escaped;
        framing->escaped = byte == '\\' && !framing->escaped;
        return TRUE;
    }
    if (message->len == 0 && (strchr("[], \t\r\n\xEF\xBB\xBF", byte) && byte))
        return FALSE;
    if (byte == '{' && framing->lines == 1 && message->str[message->len - 1] == '\n' &&
        !g_regex_match_simple("[\\[:]\\s*$", message->str + message->len - MIN(message->len, 8),
                              G_REGEX_RAW, 0)) {
        framing->ended = TRUE;
        return FALSE;
    }
    gboolean opens = byte == '{' || byte == '[', closes = byte == '}' || byte == ']';
    framing->in_string = byte == '"';
    framing->lines += byte == '\n';
    framing->values += opens || byte == ',';
    framing->depth += opens - (closes && framing->depth);
    framing->ended = framing->depth == 0 && (closes || byte == '\n');
    return TRUE;
}

/* Takes the next message, on one line or many, alone or in an array. Empty at the end. */
static gboolean take_message(NtInput *input, GString *message, gboolean *is_whole, GError **error)
{
    Framing framing = {0};
    g_string_truncate(message, 0);
    for (NtSlice ahead; !framing.ended && (ahead = nt_input_peek(input, 1)).len;) {
        gsize used = 0;
        while (used < ahead.len && !framing.ended) {
            gboolean is_part = frame_byte(&framing, message, ahead.data[used]);
            if (is_part)
                nt_put_byte(message, ahead.data[used]);
            used += is_part || !framing.ended;
        }
        nt_input_skip(input, used);
        if (message->len > MESSAGE_BYTES_MAX || framing.values > MESSAGE_VALUES_MAX)
            return nt_fail(error, NT_ERROR_TOO_LARGE,
                           "%s: an XFS4IoT message is past the limit of %d MiB or %d values",
                           input->name, MESSAGE_BYTES_MAX >> 20, MESSAGE_VALUES_MAX);
    }
    *is_whole = framing.ended;
    return nt_input_check(input, error);
}

static NtSlice keep(Lists *lists, char *text)
{
    g_ptr_array_add(lists->texts, text);
    return nt_slice_of_text(text);
}

static NtSlice cell_of(Lists *lists, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value))
        return keep(lists, g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value)));
    if (json_is_real(value))
        return keep(lists,
                    g_ascii_formatd(g_malloc(G_ASCII_DTOSTR_BUF_SIZE), G_ASCII_DTOSTR_BUF_SIZE,
                                    "%.15g", json_real_value(value)));
    return nt_trimmed(nt_slice_of_text(json_string_value(value)));
}

/* The wrapper's table, or else the usual spelling: type20USD1 is 20 USD, first release. */
static gboolean resolve_type(Lists *lists, const json_t *table, const char *key,
                             NtSlice cells[NT_COLUMNS])
{
    const json_t *type = json_object_get(table, key);
    if (json_object_get(type, "cashItem"))
        type = json_object_get(type, "cashItem");
    if (type) {
        for (NtText field = NT_TEXT_CURRENCY; field <= NT_TEXT_EDITION; field++)
            cells[field] = cell_of(lists, type, nt_text_names[field]);
        return TRUE;
    }
    NtSlice rest = nt_slice_of_text(key);
    if (!nt_strip_prefix(&rest, "type"))
        return FALSE;
    const char *value = (const char *)rest.data, *currency = value + strspn(value, "0123456789");
    if (currency == value || strspn(currency, G_CSET_A_2_Z) != 3)
        return FALSE;
    cells[NT_TEXT_VALUE] = nt_slice(value, currency - value);
    cells[NT_TEXT_CURRENCY] = nt_slice(currency, 3);
    return TRUE;
}

static const char *verdict_of(const char *level)
{
    static const char *const verdicts[][2] = {
        {"fit", "genuine"}, {"unrecognized", "unrecognised"}, {"inked", "suspect"}};
    for (gsize i = 0; level && i < G_N_ELEMENTS(verdicts); i++)
        if (g_ascii_strcasecmp(level, verdicts[i][0]) == 0)
            return verdicts[i][1];
    return level;
}

static gboolean read_item(Lists *lists, const json_t *wrapper, const json_t *item, gsize index,
                          GError **error)
{
    g_autofree char *place =
        g_strdup_printf("message %" G_GUINT64_FORMAT ", item %zu", lists->number, index + 1);
    if (!json_is_object(item)) {
        nt_reading_problem(lists->reading, "%s: it is not an object", place);
        return TRUE;
    }
    NtSlice cells[NT_COLUMNS] = {0};
    g_ptr_array_set_size(lists->texts, 0);
    for (NtColumn column = 0; column < NT_COLUMNS; column++)
        if (column != NT_COLUMN_DATE)
            cells[column] = cell_of(lists, wrapper, nt_column_name(column));
    cells[NT_COLUMN_SERIAL] = cell_of(lists, item, "serialNumber");
    cells[NT_COLUMN_VERDICT] = nt_slice_of_text(verdict_of(nt_json_text(item, "level")));
    const char *type = nt_json_text(item, "noteType"), *encoded = nt_json_text(item, "image");
    if (type && !resolve_type(lists, json_object_get(wrapper, "noteTypes"), type, cells))
        nt_reading_problem(lists->reading,
                           "%s: the note is kept, but its noteType is neither in \"noteTypes\" nor "
                           "spelt like type20USD1",
                           place);
    gsize len = 0;
    g_autofree guint8 *image = encoded ? g_base64_decode(encoded, &len) : NULL;
    return nt_atm_note_take(lists->reading, lists->fields, cells, nt_slice(image, len), place,
                            error);
}

static const char *find_items(Lists *lists, const json_t *wrapper, const json_t **items)
{
    const json_t *message = json_object_get(wrapper, "message");
    message = message ? message : wrapper;
    const json_t *payload = json_object_get(message, "payload");
    *items = json_object_get(payload ? payload : message, "itemsList");
    const char *kind = nt_json_text(json_object_get(message, "header"), "type");
    if (json_is_null(*items) || (!*items && kind && !g_str_equal(kind, "completion")))
        return NULL;
    if (!json_is_array(*items))
        return "it has no \"itemsList\" array";
    /* Two transactions with the same notes can give the same bytes, and would fold into one. */
    if (json_array_size(*items) && !cell_of(lists, wrapper, "time").len &&
        !cell_of(lists, wrapper, "id").len)
        return "XFS4IoT items have no time; add \"time\", or a unique \"id\", beside \"payload\"";
    return NULL;
}

static gboolean read_message(Lists *lists, const GString *text, GError **error)
{
    g_autoptr(json_t) wrapper = json_loadb(text->str, text->len, JSON_REJECT_DUPLICATES, NULL);
    const json_t *items = NULL;
    const char *fault = wrapper ? find_items(lists, wrapper, &items) : "it is not valid JSON";
    if (fault)
        nt_reading_problem(lists->reading, "message %" G_GUINT64_FORMAT ": %s", lists->number,
                           fault);
    for (gsize i = 0; !fault && i < json_array_size(items); i++)
        if (!read_item(lists, wrapper, json_array_get(items, i), i, error))
            return FALSE;
    return TRUE;
}

gboolean nt_read_item_lists(NtReading *reading, GError **error)
{
    g_autoptr(NtFields) fields = nt_fields_new(reading->options, FALSE);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) message = g_string_new(NULL);
    Lists lists = {reading, fields, 0, texts};
    for (gboolean is_whole; take_message(reading->input, message, &is_whole, error);) {
        if (message->len == 0)
            return TRUE;
        lists.number++;
        if (!is_whole && reading->options->may_grow)
            reading->summary->unfinished = TRUE;
        else if (!read_message(&lists, message, error))
            return FALSE;
    }
    return FALSE;
}
