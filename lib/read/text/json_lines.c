#include "lib/read/text/json_lines.h"

#include "lib/base/error.h"

#include <yajl/yajl_parse.h>

enum {
    KNOWN_KEYS_MAX = 64,
    KEY_BYTES_MAX = 80,
};

#define ONE_OBJECT "each line must hold one whole JSON object"

typedef struct {
    guint8 text[KEY_BYTES_MAX];
    gsize len;
    NtColumn column;
    NtNameRank rank;
} Key;

struct NtJsonLines {
    yajl_handle parser;
    const NtChosen *chosen;
    Key keys[KNOWN_KEYS_MAX]; /* looked up before, and likely to come in the same order again */
    guint key_count, next_key;
    GString *values[NT_COLUMNS];
    NtNameRank ranks[NT_COLUMNS];
    NtColumn column; /* of the member being read */
    guint depth;
    gboolean complete;
    GError *fault;
};

static const Key *find_key(NtJsonLines *json, NtSlice text)
{
    for (guint tried = 0; tried < json->key_count; tried++) {
        if (json->next_key >= json->key_count)
            json->next_key = 0;
        const Key *key = &json->keys[json->next_key++];
        if (nt_slice_equal(text, nt_slice(key->text, key->len)))
            return key;
    }
    json->key_count = MIN(json->key_count + 1, KNOWN_KEYS_MAX);
    Key *key = &json->keys[json->key_count - 1];
    memcpy(key->text, text.data, key->len = text.len);
    key->column = nt_chosen_find(json->chosen, text, &key->rank);
    return key;
}

static int on_key(void *user_data, const unsigned char *text, size_t len)
{
    NtJsonLines *json = user_data;
    json->column = NT_COLUMN_UNKNOWN;
    if (json->depth > 1 || len > KEY_BYTES_MAX)
        return TRUE;
    const Key *key = find_key(json, nt_slice(text, len));
    if (key->column == NT_COLUMN_UNKNOWN || key->rank < json->ranks[key->column])
        return TRUE;
    if (key->rank == json->ranks[key->column])
        return nt_fail(&json->fault, NT_ERROR_INVALID, "\"%s\" is given twice",
                       nt_column_name(key->column));
    json->column = key->column;
    json->ranks[key->column] = key->rank;
    json->values[key->column]->len = 0;
    return TRUE;
}

static int on_number(void *user_data, const char *text, size_t len)
{
    NtJsonLines *json = user_data;
    if (json->depth == 0)
        return nt_fail(&json->fault, NT_ERROR_INVALID, ONE_OBJECT);
    if (json->column != NT_COLUMN_UNKNOWN)
        nt_put(json->values[json->column], text, len);
    return TRUE;
}

static int on_string(void *user_data, const unsigned char *text, size_t len)
{
    return on_number(user_data, (const char *)text, len);
}

static int on_null(void *user_data)
{
    return on_number(user_data, "", 0);
}

/* Only a member that we ignore may hold something other than text or a number. */
static int on_other(NtJsonLines *json)
{
    if (json->column != NT_COLUMN_UNKNOWN)
        return nt_fail(&json->fault, NT_ERROR_INVALID, "\"%s\" must be text or a number",
                       nt_column_name(json->column));
    return on_null(json);
}

static int on_boolean(void *user_data, int value G_GNUC_UNUSED)
{
    return on_other(user_data);
}

static int on_array(void *user_data)
{
    NtJsonLines *json = user_data;
    return on_other(json) &&
           (++json->depth <= NT_JSON_DEPTH_MAX ||
            nt_fail(&json->fault, NT_ERROR_TOO_LARGE,
                    "the JSON is nested deeper than the limit of %d", NT_JSON_DEPTH_MAX));
}

static int on_object(void *user_data)
{
    NtJsonLines *json = user_data;
    if (json->depth > 0 || json->complete)
        return on_array(json);
    json->depth = 1;
    return TRUE;
}

static int on_end(void *user_data)
{
    NtJsonLines *json = user_data;
    json->column = NT_COLUMN_UNKNOWN;
    json->complete = --json->depth == 0;
    return TRUE;
}

static void start_parser(NtJsonLines *json)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    g_clear_pointer(&json->parser, yajl_free);
    json->parser = yajl_alloc(&callbacks, NULL, json);
    yajl_config(json->parser, yajl_allow_multiple_values, 1);
    yajl_config(json->parser, yajl_dont_validate_strings, 1); /* lines come validated */
}

NtJsonLines *nt_json_lines_new(const NtChosen *chosen)
{
    NtJsonLines *json = g_new0(NtJsonLines, 1);
    json->chosen = chosen;
    for (int i = 0; i < NT_COLUMNS; i++)
        json->values[i] = g_string_new(NULL);
    start_parser(json);
    return json;
}

void nt_json_lines_free(NtJsonLines *json)
{
    for (int i = 0; i < NT_COLUMNS; i++)
        g_string_free(json->values[i], TRUE);
    yajl_free(json->parser);
    g_free(json);
}

static NtSlice text_ahead(NtInput *input)
{
    NtSlice ahead = nt_input_peek(input, NT_INPUT_WINDOW_BYTES);
    nt_strip_prefix(&ahead, "\xEF\xBB\xBF");
    return nt_trimmed(ahead);
}

gboolean nt_json_lines_ahead(NtInput *input)
{
    NtSlice ahead = text_ahead(input);
    if (nt_strip_prefix(&ahead, "["))
        ahead = nt_trimmed(ahead);
    if (nt_strip_prefix(&ahead, "{"))
        return TRUE;
    /* A bad first line must not spoil the rest. Inside a CSV cell the quote would be doubled. */
    const guint8 *feed = memchr(ahead.data, '\n', ahead.len);
    if (feed)
        ahead = nt_trimmed(nt_slice(feed, ahead.len - (feed - ahead.data)));
    return nt_strip_prefix(&ahead, "{\"") && !nt_strip_prefix(&ahead, "\"");
}

gboolean nt_json_lines_expect(NtInput *input, GError **error)
{
    NtSlice ahead = text_ahead(input);
    if (nt_strip_prefix(&ahead, "[") || nt_strip_prefix(&ahead, "{\n") ||
        nt_strip_prefix(&ahead, "{\r"))
        return nt_fail(error, NT_ERROR_INVALID,
                       "%s: this is JSON but not JSON Lines: " ONE_OBJECT " (jq -c writes that)",
                       input->name);
    return TRUE;
}

static gboolean parse_line(NtJsonLines *json, NtSlice text, GError **error)
{
    if (yajl_parse(json->parser, text.data, text.len) == yajl_status_ok &&
        yajl_parse(json->parser, (const unsigned char *)"\n", 1) == yajl_status_ok &&
        json->complete)
        return TRUE;
    if (json->fault)
        g_propagate_error(error, g_steal_pointer(&json->fault));
    else
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "not valid JSON; " ONE_OBJECT);
    start_parser(json);
    return FALSE;
}

gboolean nt_json_lines_read(NtJsonLines *json, const NtLine *line, NtSlice cells[NT_COLUMNS],
                            GError **error)
{
    if (line->fault)
        return nt_fail(error, line->over_limit ? NT_ERROR_TOO_LARGE : NT_ERROR_INVALID, "%s",
                       line->fault);
    memset(json->ranks, 0, sizeof json->ranks);
    json->column = NT_COLUMN_UNKNOWN;
    json->depth = 0;
    json->complete = FALSE;
    if (!parse_line(json, line->text, error))
        return FALSE;
    gboolean has_escapes = memchr(line->text.data, '\\', line->text.len) != NULL;
    for (int i = 0; i < NT_COLUMNS; i++) {
        cells[i] =
            nt_trimmed(nt_slice(json->values[i]->str, json->ranks[i] ? json->values[i]->len : 0));
        if (has_escapes && nt_text_fault(cells[i]))
            return nt_fail(error, NT_ERROR_INVALID, "\"%s\" has an escape that is no character",
                           nt_column_name(i));
    }
    return TRUE;
}
