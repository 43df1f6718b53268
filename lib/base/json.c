#include "lib/base/json.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"

json_t *nt_json_parse(NtSlice text, GError **error)
{
    json_error_t fault;
    g_autoptr(json_t) value = json_loadb(text.len ? (const char *)text.data : "", text.len,
                                         JSON_REJECT_DUPLICATES, &fault);
    if (json_is_object(value))
        return g_steal_pointer(&value);
    /* Jansson's own text quotes the input, which may hold a password. */
    g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "not a JSON object: fault near byte %d",
                value ? 0 : fault.position);
    return NULL;
}

static int append(const char *text, size_t len, void *out)
{
    nt_put(out, text, len);
    return 0;
}

void nt_json_put(GString *out, const json_t *value)
{
    json_dump_callback(value, append, out, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
}

GBytes *nt_json_bytes(const json_t *value)
{
    GString *text = g_string_new(NULL);
    nt_json_put(text, value);
    return g_string_free_to_bytes(text);
}

json_t *nt_json_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *nt_json_hex(const void *data, gsize len)
{
    g_autofree char *hex = nt_hex(data, len);
    return json_string(hex);
}
