#include "lib/read/text/input.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/read/text/encoding.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    BUFFER_BYTES = 2 * NT_INPUT_WINDOW_BYTES,
    STEP_BYTES = 64, /* a loop of fixed length is one that the compiler vectorises */
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NOT_UTF8 "this is not UTF-8 text; " NT_ENCODING_ADVICE

void nt_input_init(NtInput *input, FILE *file, const char *name)
{
    *input = (NtInput){.name = name, .file = file, .buffer = g_malloc(BUFFER_BYTES)};
    struct stat status;
    if (fileno(file) >= 0 && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode))
        input->size = (guint64)status.st_size;
}

void nt_input_clear(NtInput *input)
{
    g_clear_pointer(&input->buffer, g_free);
    g_clear_pointer(&input->copy, fclose);
}

static void refill(NtInput *input)
{
    memmove(input->buffer, input->buffer + input->at, input->end - input->at);
    input->buffer_offset += input->at;
    input->end -= input->at;
    input->plain_end -= MIN(input->plain_end, input->at);
    input->at = input->line_feed = 0;
    while (input->end < BUFFER_BYTES && !input->drained) {
        errno = 0;
        input->end += fread(input->buffer + input->end, 1, BUFFER_BYTES - input->end, input->file);
        if (ferror(input->file) && errno == EINTR) {
            clearerr(input->file);
        } else if (input->end < BUFFER_BYTES) {
            input->read_errno = ferror(input->file) ? (errno ? errno : EIO) : 0;
            input->drained = TRUE;
            input->size = input->buffer_offset + input->end;
        }
    }
}

NtSlice nt_input_peek(NtInput *input, gsize want)
{
    if (input->end - input->at < want && !input->drained)
        refill(input);
    return nt_slice(input->buffer + input->at, input->end - input->at);
}

void nt_input_skip(NtInput *input, gsize len)
{
    input->at += len;
}

guint64 nt_input_position(const NtInput *input)
{
    return input->buffer_offset + input->at;
}

/* The next LF is remembered, so that a file of bare CRs is not searched again for each line. */
static gsize distance_to_line_end(NtInput *input)
{
    const guint8 *start = input->buffer + input->at;
    if (input->line_feed <= input->at) {
        const guint8 *feed = memchr(start, '\n', input->end - input->at);
        input->line_feed = feed ? (gsize)(feed - input->buffer) : input->end;
    }
    const guint8 *carriage_return = memchr(start, '\r', input->line_feed - input->at);
    return carriage_return ? (gsize)(carriage_return - start) : input->line_feed - input->at;
}

/* How far it is surely plain ASCII, which nearly everything is. */
static gsize plain_length(NtSlice text)
{
    const guint64 ones = G_GUINT64_CONSTANT(0x0101010101010101);
    gsize plain = 0;
    for (; plain + STEP_BYTES <= text.len; plain += STEP_BYTES) {
        guint64 bits = 0;
        for (guint64 word, i = 0; i < STEP_BYTES; i += sizeof word) {
            memcpy(&word, text.data + plain + i, sizeof word);
            bits |= word | (word - ones);
        }
        if (bits & ones << 7)
            break;
    }
    return plain;
}

const char *nt_text_fault(NtSlice text)
{
    gsize plain = plain_length(text);
    if (plain == text.len ||
        g_utf8_validate_len((const char *)text.data + plain, text.len - plain, NULL))
        return NULL;
    return memchr(text.data, 0, text.len) ? "it holds a zero byte, so " NOT_UTF8 : NOT_UTF8;
}

gsize nt_count_byte(NtSlice text, guint8 byte)
{
    gsize count = 0, at = 0;
    for (; at + STEP_BYTES <= text.len; at += STEP_BYTES) {
        guint8 in_step = 0;
        for (gsize i = 0; i < STEP_BYTES; i++)
            in_step += text.data[at + i] == byte;
        count += in_step;
    }
    for (; at < text.len; at++)
        count += text.data[at] == byte;
    return count;
}

gboolean nt_input_line(NtInput *input, NtLine *line)
{
    NtSlice ahead = nt_input_peek(input, NT_INPUT_WINDOW_BYTES);
    if (ahead.len == 0)
        return FALSE;
    gsize len = distance_to_line_end(input);
    *line = (NtLine){.number = ++input->lines, .over_limit = len > NT_LINE_BYTES_MAX};
    while (len + 1 >= ahead.len && !input->drained) {
        nt_input_skip(input, len);
        ahead = nt_input_peek(input, NT_INPUT_WINDOW_BYTES);
        len = distance_to_line_end(input);
    }
    line->ended = len < ahead.len;
    if (!line->ended && input->read_errno)
        return FALSE;
    if (input->plain_end < input->at + len)
        input->plain_end = input->at + plain_length(ahead);
    gboolean is_plain = input->at + len <= input->plain_end;
    gboolean pair = len + 1 < ahead.len && ahead.data[len] == '\r' && ahead.data[len + 1] == '\n';
    nt_input_skip(input, len + line->ended + pair);
    if (line->over_limit) {
        line->fault = "the line is longer than the limit of 64 KiB";
        return TRUE;
    }
    line->text = nt_slice(ahead.data, len);
    /* Files that were joined have a mark at each seam, and DOS ends a file with Ctrl-Z. */
    while (nt_strip_prefix(&line->text, BYTE_ORDER_MARK))
        continue;
    if (!line->ended && line->text.len && line->text.data[line->text.len - 1] == 0x1A)
        line->text.len--;
    line->fault = is_plain ? NULL : nt_text_fault(line->text);
    return TRUE;
}

gboolean nt_input_check(const NtInput *input, GError **error)
{
    return input->read_errno == 0 || nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: cannot read: %s",
                                             input->name, g_strerror(input->read_errno));
}

gboolean nt_input_rewind_scratch(FILE *scratch, GError **error)
{
    return (fflush(scratch) == 0 && !ferror(scratch) && fseeko(scratch, 0, SEEK_SET) == 0) ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot write a temporary file in %s: %s",
                   g_get_tmp_dir(), g_strerror(errno));
}

static void restart(NtInput *input)
{
    input->at = input->end = input->line_feed = input->plain_end = 0;
    input->buffer_offset = 0;
    input->drained = FALSE;
}

static void switch_to(NtInput *input, FILE *copy)
{
    g_clear_pointer(&input->copy, fclose);
    input->file = input->copy = copy;
    struct stat status;
    input->size = fstat(fileno(copy), &status) == 0 ? (guint64)status.st_size : 0;
    restart(input);
}

FILE *nt_input_whole(NtInput *input, GError **error)
{
    if (!nt_input_check(input, error))
        return NULL;
    if (ftello(input->file) >= 0 && fseeko(input->file, -(off_t)input->end, SEEK_CUR) == 0) {
        restart(input);
        return input->file;
    }
    g_autoptr(FILE) copy = nt_scratch_open(error);
    if (!copy)
        return NULL;
    for (NtSlice ahead; (ahead = nt_input_peek(input, 1)).len; nt_input_skip(input, ahead.len))
        if (fwrite(ahead.data, 1, ahead.len, copy) < ahead.len)
            break;
    if (!nt_input_rewind_scratch(copy, error) || !nt_input_check(input, error))
        return NULL;
    switch_to(input, g_steal_pointer(&copy));
    return input->file;
}

void nt_input_set_encoding(NtInput *input, const char *encoding)
{
    gboolean is_utf8 = encoding && (g_ascii_strcasecmp(encoding, "UTF-8") == 0 ||
                                    g_ascii_strcasecmp(encoding, "UTF8") == 0);
    input->encoding = is_utf8 ? NULL : encoding;
}

static const char *start_fault(NtInput *input)
{
    NtSlice start = nt_input_peek(input, 16);
    if (nt_strip_prefix(&start, "PK\3\4"))
        return "this is a ZIP archive or a workbook; unpack it, or save it as CSV";
    if (nt_strip_prefix(&start, "\xD0\xCF\x11\xE0"))
        return "this is an old .xls workbook, or one with a password; save it as .xlsx with no "
               "password, or as CSV";
    if (input->encoding && nt_strip_prefix(&start, BYTE_ORDER_MARK))
        return "it is marked as UTF-8, but --encoding or the setting \"encoding\" names another";
    if (!input->encoding && memchr(start.data, 0, MIN(start.len, 16)))
        return "unknown format: " NOT_UTF8;
    return NULL;
}

static gboolean prove_text(NtInput *input, FILE *file, GError **error)
{
    if (input->encoding) {
        FILE *text = nt_encoding_convert(file, input->encoding, error);
        if (text)
            switch_to(input, text);
        input->encoding = NULL;
        return text != NULL;
    }
    off_t start = ftello(file);
    return nt_encoding_expect_utf8(file, error) &&
           (fseeko(file, start, SEEK_SET) == 0 ||
            nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot read: %s", g_strerror(errno)));
}

gboolean nt_input_expect_text(NtInput *input, GError **error)
{
    const char *fault = start_fault(input);
    if (!fault && !input->is_proven_text) {
        FILE *file = nt_input_whole(input, error);
        if (!file)
            return FALSE;
        input->is_proven_text = prove_text(input, file, error);
        if (!input->is_proven_text) {
            g_prefix_error(error, "%s: ", input->name);
            return FALSE;
        }
        fault = start_fault(input);
    }
    return !fault || nt_fail(error, NT_ERROR_INVALID, "%s: %s", input->name, fault);
}
