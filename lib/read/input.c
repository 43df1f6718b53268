#include "lib/read/input.h"

#include "lib/base/error.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    BUFFER_BYTES = 2 * NT_INPUT_WINDOW_BYTES,
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NOT_UTF8 "this is not UTF-8 text; save the file as UTF-8 (in Excel, \"CSV UTF-8\")"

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
}

static void refill(NtInput *input)
{
    memmove(input->buffer, input->buffer + input->at, input->end - input->at);
    input->buffer_offset += input->at;
    input->end -= input->at;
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

const char *nt_text_fault(NtSlice text)
{
    /* Words of plain ASCII, which is nearly everything, need no closer look. */
    const guint64 ones = G_GUINT64_CONSTANT(0x0101010101010101);
    gsize plain = 0;
    for (guint64 word; plain + sizeof word <= text.len; plain += sizeof word) {
        memcpy(&word, text.data + plain, sizeof word);
        if ((word | (word - ones)) & ones << 7)
            break;
    }
    if (plain == text.len ||
        g_utf8_validate_len((const char *)text.data + plain, text.len - plain, NULL))
        return NULL;
    return memchr(text.data, 0, text.len) ? "it holds a zero byte, so " NOT_UTF8 : NOT_UTF8;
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
    line->fault = nt_text_fault(line->text);
    return TRUE;
}

gboolean nt_input_check(const NtInput *input, GError **error)
{
    return input->read_errno == 0 || nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: cannot read: %s",
                                             input->name, g_strerror(input->read_errno));
}

gboolean nt_input_expect_text(NtInput *input, GError **error)
{
    NtSlice start = nt_input_peek(input, 16);
    if (nt_strip_prefix(&start, "PK\3\4") || nt_strip_prefix(&start, "\xD0\xCF\x11\xE0"))
        return nt_fail(error, NT_ERROR_INVALID,
                       "%s: this is a ZIP archive or a workbook; unpack it, or save it as CSV",
                       input->name);
    if (memchr(start.data, 0, MIN(start.len, 16)))
        return nt_fail(error, NT_ERROR_INVALID, "%s: unknown format: " NOT_UTF8, input->name);
    return TRUE;
}
