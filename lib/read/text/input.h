/* A window over a file or pipe, read as bytes or as lines, in fixed memory. */
#pragma once

#include "lib/base/bytes.h"

#include <stdio.h>

enum {
    NT_LINE_BYTES_MAX = 64 * 1024,
    NT_INPUT_WINDOW_BYTES = 2 * NT_LINE_BYTES_MAX,
};

/* What is known of a workbook's sheet whose rows an input holds as lines. */
typedef struct {
    const char *name;
    gboolean counts_from_1904;
    gboolean has_serials; /* its cells look as if it had */
} NtSheet;

typedef struct {
    const char *name;
    const NtSheet *sheet; /* NULL for a file */
    guint64 size;         /* of all the input, or 0 while that is not known */
    guint64 lines;        /* taken so far */
    /* Private. */
    FILE *file, *copy;
    const char *encoding;
    gboolean is_proven_text;
    guint8 *buffer;
    gsize at, end, line_feed, plain_end;
    guint64 buffer_offset;
    gboolean drained;
    int read_errno;
} NtInput;

typedef struct {
    NtSlice text; /* without its line end or a byte-order mark; lives until the next call */
    guint64 number;
    gboolean ended;      /* a line end follows, so its writer has finished it */
    const char *fault;   /* why it cannot be read, or NULL */
    gboolean over_limit; /* the fault is its length */
} NtLine;

/* Borrows `file` and `name`. */
void nt_input_init(NtInput *input, FILE *file, const char *name);
void nt_input_clear(NtInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NtInput, nt_input_clear)

/* The bytes ahead: at least `want`, up to NT_INPUT_WINDOW_BYTES, unless the input ends first. */
NtSlice nt_input_peek(NtInput *input, gsize want);
void nt_input_skip(NtInput *input, gsize len);
guint64 nt_input_position(const NtInput *input);

/* Takes a line that ends in LF, CR LF or CR. FALSE at the end. */
gboolean nt_input_line(NtInput *input, NtLine *line);

/* A read fault looks like the end of the input, so ask this before trusting an end. */
gboolean nt_input_check(const NtInput *input, GError **error);

/* The input from its first byte, in a file that can seek: a pipe is copied. Nothing may have been
 * taken yet. The input keeps the file, and reads on from wherever the caller leaves it. */
FILE *nt_input_whole(NtInput *input, GError **error);
/* Goes back to the start of a temporary file, and fails if any write to it did. */
gboolean nt_input_rewind_scratch(FILE *scratch, GError **error);

/* Borrows the name of the encoding that nt_input_expect_text() expects. NULL is UTF-8. */
void nt_input_set_encoding(NtInput *input, const char *encoding);

/* Call it before taking anything. It fails unless all of the input is text in its encoding, and
 * from then on the input is that text as UTF-8. */
gboolean nt_input_expect_text(NtInput *input, GError **error);

static inline const char *nt_input_line_word(const NtInput *input)
{
    return input->sheet ? "row" : "line";
}

/* Why `text` is not UTF-8 text, or NULL. */
const char *nt_text_fault(NtSlice text);

gsize nt_count_byte(NtSlice text, guint8 byte);

/* Without ASCII white space at either end. */
static inline NtSlice nt_trimmed(NtSlice text)
{
    while (text.len && g_ascii_isspace(text.data[text.len - 1]))
        text.len--;
    while (text.len && g_ascii_isspace(text.data[0]))
        text = nt_slice(text.data + 1, text.len - 1);
    return text;
}

/* Takes `prefix` off the front of `text`, if it is there. */
static inline gboolean nt_strip_prefix(NtSlice *text, const char *prefix)
{
    gsize len = strlen(prefix);
    if (text->len < len || memcmp(text->data, prefix, len) != 0)
        return FALSE;
    *text = nt_slice(text->data + len, text->len - len);
    return TRUE;
}
