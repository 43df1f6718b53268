/* Comparing and copying a few bytes, which takes less time than calling the C library for it.
 * For the loops that visit every field of every record. */
#pragma once

#include "lib/base/bytes.h"

/* The first and the last `width` of `len` bytes, which is all of them up to twice `width`. */
static inline gboolean nt_ends_equal(const guint8 *a, const guint8 *b, gsize len, gsize width)
{
    return memcmp(a, b, width) == 0 && memcmp(a + len - width, b + len - width, width) == 0;
}

static inline void nt_ends_copy(guint8 *out, const guint8 *in, gsize len, gsize width)
{
    memcpy(out, in, width);
    memcpy(out + len - width, in + len - width, width);
}

G_ALWAYS_INLINE static inline gboolean nt_short_equal(NtSlice a, NtSlice b)
{
    if (a.len != b.len || a.len == 0)
        return a.len == b.len;
    if (a.len > 16)
        return memcmp(a.data, b.data, a.len) == 0;
    return a.len >= 8   ? nt_ends_equal(a.data, b.data, a.len, 8)
           : a.len >= 4 ? nt_ends_equal(a.data, b.data, a.len, 4)
           : a.len >= 2 ? nt_ends_equal(a.data, b.data, a.len, 2)
                        : a.data[0] == b.data[0];
}

/* Returns the end of the copy. */
G_ALWAYS_INLINE static inline guint8 *nt_short_copy(guint8 *out, NtSlice text)
{
    if (text.len == 0)
        return out;
    if (text.len > 16)
        memmove(out, text.data, text.len);
    else if (text.len >= 8)
        nt_ends_copy(out, text.data, text.len, 8);
    else if (text.len >= 4)
        nt_ends_copy(out, text.data, text.len, 4);
    else if (text.len >= 2)
        nt_ends_copy(out, text.data, text.len, 2);
    else
        out[0] = text.data[0];
    return out + text.len;
}
