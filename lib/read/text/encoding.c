#include "lib/read/text/encoding.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/read/text/input.h"

#include <errno.h>

enum {
    CHUNK_BYTES = 64 * 1024,
    CHARACTER_BYTES_MAX = 4,
};

/* A name with a slash, such as "GBK//IGNORE", would let iconv drop characters. */
static gboolean open_converter(const char *encoding, GIConv *converter, GError **error)
{
    if (*encoding && !strchr(encoding, '/')) {
        *converter = g_iconv_open("UTF-8", encoding);
        if ((gintptr)*converter != -1)
            return TRUE;
    }
    return nt_fail(error, NT_ERROR_INVALID,
                   "encoding \"%.40s\" is not known; the usual ones are UTF-8, GB18030 and UTF-16",
                   encoding);
}

gboolean nt_encoding_check(const char *encoding, GError **error)
{
    GIConv converter;
    return open_converter(encoding, &converter, error) && g_iconv_close(converter) == 0;
}

static gboolean check_stream(FILE *file, GError **error)
{
    return !ferror(file) ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot read: %s", g_strerror(errno));
}

static gboolean refuse(guint64 line, const char *encoding, GError **error)
{
    return nt_fail(error, NT_ERROR_INVALID,
                   "line %" G_GUINT64_FORMAT
                   ": this is not %s text, so none of the file was read; " NT_ENCODING_ADVICE,
                   line, encoding);
}

/* Zeros, which a power cut leaves in a file, spoil only their line. */
static gsize valid_length(const char *text, gsize len)
{
    if (!nt_text_fault(nt_slice(text, len)))
        return len;
    const char *at = text;
    while (!g_utf8_validate_len(at, len - (at - text), &at) && *at == '\0')
        at++;
    return at - text;
}

gboolean nt_encoding_expect_utf8(FILE *file, GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    guint64 line = 1;
    for (gsize left = 0, got; (got = fread(chunk + left, 1, CHUNK_BYTES - left, file));) {
        gsize valid = valid_length(chunk, left + got);
        line += nt_count_byte(nt_slice(chunk, valid), '\n');
        left += got - valid;
        if (left && (left >= CHARACTER_BYTES_MAX ||
                     g_utf8_get_char_validated(chunk + valid, (gssize)left) != (gunichar)-2))
            return refuse(line, "UTF-8", error);
        memmove(chunk, chunk + valid, left);
    }
    return check_stream(file, error);
}

static gboolean convert(GIConv converter, const char *encoding, FILE *file, FILE *text,
                        GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK_BYTES), *converted = g_malloc(CHUNK_BYTES);
    guint64 line = 1;
    gsize left = 0;
    for (int fault = 0; !ferror(text);) {
        gsize got = fread(chunk + left, 1, CHUNK_BYTES - left, file), room = CHUNK_BYTES;
        if (got == 0 && fault != E2BIG)
            break;
        char *in = chunk, *out = converted;
        left += got;
        fault = g_iconv(converter, &in, &left, &out, &room) == (gsize)-1 ? errno : 0;
        line += nt_count_byte(nt_slice(converted, out - converted), '\n');
        if (fault == EILSEQ)
            return refuse(line, encoding, error);
        (void)fwrite(converted, 1, out - converted, text);
        memmove(chunk, in, left);
    }
    if (left)
        (void)fputc(0xFF, text);
    return check_stream(file, error) && nt_input_rewind_scratch(text, error);
}

FILE *nt_encoding_convert(FILE *file, const char *encoding, GError **error)
{
    GIConv converter;
    g_autoptr(FILE) text = nt_scratch_open(error);
    if (!text || !open_converter(encoding, &converter, error))
        return NULL;
    gboolean ok = convert(converter, encoding, file, text, error);
    g_iconv_close(converter);
    return ok ? g_steal_pointer(&text) : NULL;
}
