/* Borrowed byte ranges, a growing buffer, and a bounds-checked reader for our binary formats. */
#pragma once

#include <glib.h>
#include <string.h>

/* Borrowed bytes, with no terminator. An empty slice may have NULL data. */
typedef struct {
    const guint8 *data;
    gsize len;
} NtSlice;

/* The two arguments of a "%.*s". */
#define NT_SLICE_ARGS(slice) (int)(slice).len, (slice).len ? (const char *)(slice).data : ""

static inline NtSlice nt_slice(const void *data, gsize len)
{
    return (NtSlice){data, len};
}

static inline NtSlice nt_slice_of_text(const char *text)
{
    return nt_slice(text, text ? strlen(text) : 0);
}

static inline NtSlice nt_slice_of_bytes(GBytes *bytes)
{
    return nt_slice(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline NtSlice nt_slice_of_buffer(const GString *buffer)
{
    return nt_slice(buffer->str, buffer->len);
}

static inline gboolean nt_slice_equal(NtSlice a, NtSlice b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline int nt_slice_compare(NtSlice a, NtSlice b)
{
    gsize shared = MIN(a.len, b.len);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

/* A terminated copy, for g_free(). */
static inline char *nt_slice_dup(NtSlice slice)
{
    return g_strndup(slice.len ? (const char *)slice.data : "", slice.len);
}

static inline void nt_store_be(guint8 *out, guint64 value, guint width)
{
    for (guint i = 0; i < width; i++)
        out[i] = (guint8)(value >> 8 * (width - 1 - i));
}

static inline guint64 nt_load_be(const guint8 *in, guint width)
{
    guint64 value = 0;
    for (guint i = 0; i < width; i++)
        value = value << 8 | in[i];
    return value;
}

static inline guint64 nt_zigzag(gint64 value)
{
    return (guint64)value << 1 ^ (value < 0 ? G_MAXUINT64 : 0);
}

static inline gint64 nt_unzigzag(guint64 value)
{
    return (gint64)(value >> 1 ^ (value & 1 ? G_MAXUINT64 : 0));
}

/* Writing: a GString is the buffer. These appends are inline because they run for every field. */

static inline void nt_put(GString *out, const void *data, gsize len)
{
    if (G_UNLIKELY(out->len + len >= out->allocated_len)) {
        g_string_append_len(out, data, (gssize)len);
    } else if (len) {
        memcpy(out->str + out->len, data, len);
        out->len += len;
        out->str[out->len] = '\0';
    }
}

static inline void nt_put_slice(GString *out, NtSlice slice)
{
    nt_put(out, slice.data, slice.len);
}

static inline void nt_put_byte(GString *out, guint8 byte)
{
    g_string_append_c(out, (char)byte);
}

static inline void nt_put_be(GString *out, guint64 value, guint width)
{
    guint8 bytes[8];
    nt_store_be(bytes, value, width);
    nt_put(out, bytes, width);
}

/* Seven bits a byte, low bits first. */
static inline void nt_put_varint(GString *out, guint64 value)
{
    for (; value >= 0x80; value >>= 7)
        nt_put_byte(out, (guint8)(value | 0x80));
    nt_put_byte(out, (guint8)value);
}

/* A varint length, then the bytes. */
static inline void nt_put_sized(GString *out, NtSlice slice)
{
    nt_put_varint(out, slice.len);
    nt_put_slice(out, slice);
}

/* Reading: going past the end sets `failed` and yields zeros, so callers check once, at the end. */
typedef struct {
    const guint8 *at;
    gsize left;
    gboolean failed;
} NtCursor;

static inline NtCursor nt_cursor(NtSlice slice)
{
    return (NtCursor){slice.data, slice.len, FALSE};
}

static inline NtSlice nt_take(NtCursor *in, guint64 len)
{
    if (len > in->left)
        in->failed = TRUE;
    if (in->failed || len == 0)
        return nt_slice(NULL, 0);
    NtSlice taken = nt_slice(in->at, len);
    in->at += len;
    in->left -= len;
    return taken;
}

static inline guint64 nt_take_be(NtCursor *in, guint width)
{
    NtSlice bytes = nt_take(in, width);
    return nt_load_be(bytes.data, (guint)bytes.len);
}

static inline guint8 nt_take_byte(NtCursor *in)
{
    return (guint8)nt_take_be(in, 1);
}

static inline guint64 nt_take_varint(NtCursor *in)
{
    if (G_LIKELY(in->left && !in->failed && *in->at < 0x80)) {
        in->left--;
        return *in->at++;
    }
    guint64 value = 0;
    for (guint shift = 0; shift < 64; shift += 7) {
        guint8 byte = nt_take_byte(in);
        value |= (guint64)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    in->failed = TRUE;
    return 0;
}

static inline NtSlice nt_take_sized(NtCursor *in)
{
    return nt_take(in, nt_take_varint(in));
}

/* Copies `len` bytes into `out`, or zeros if they are not there. */
static inline void nt_take_into(NtCursor *in, void *out, gsize len)
{
    NtSlice bytes = nt_take(in, len);
    if (bytes.len)
        memcpy(out, bytes.data, len);
    else
        memset(out, 0, len);
}

/* The text up to the next line feed, which is skipped, or up to the end. */
static inline NtSlice nt_take_line(NtCursor *in)
{
    const guint8 *end = in->left ? memchr(in->at, '\n', in->left) : NULL;
    NtSlice line = nt_take(in, end ? (gsize)(end - in->at) : in->left);
    nt_take(in, end != NULL);
    return line;
}
