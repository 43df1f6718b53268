/* Jansson with scope cleanup and our errors. */
#pragma once

#include "lib/base/bytes.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Parses an untrusted JSON object. The caller frees the result. */
json_t *nt_json_parse(NtSlice text, GError **error);
/* Appends compact JSON with sorted keys, so that equal values give equal bytes. */
void nt_json_put(GString *out, const json_t *value);
/* The caller frees the result. */
GBytes *nt_json_bytes(const json_t *value);

/* A member's text, which lives as long as the object, or NULL. */
static inline const char *nt_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* A member's integer, or 0. */
static inline gint64 nt_json_int(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline gboolean nt_json_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* A new string from any bytes: what is not UTF-8 becomes U+FFFD. The caller frees the result. */
json_t *nt_json_string(const char *text);
/* A new string of hexadecimal. The caller frees the result. */
json_t *nt_json_hex(const void *data, gsize len);
