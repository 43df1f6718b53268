#include "lib/store/embedded/sets/writer.h"

#include "lib/base/error.h"
#include "lib/base/folder.h"
#include "lib/store/embedded/sets/make.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    SEGMENT_CELLS = NT_SET_SEGMENT_PAGES * NT_SET_PAGE_CELLS,
    CELL_BYTES_MAX = 1 + NT_NOTE_ROW_BYTES + 4,
    FILTER_BITS_PER_ROW = 12,
    /* One long sync would hold up those that devices and queries wait for. */
    SYNC_EVERY_BYTES = 1024 * 1024,
};

struct NtSetWriter {
    char *path;
    int file, failure; /* -1 until it is made; an errno */
    GString *out, *checksums;
    guint64 flushed, synced; /* bytes before `out` */

    GString *ends, *last_qualifier, *segments;
    guint64 qualifiers, cells, ends_at;
    guint reference_bytes;

    /* Of the segment in hand. */
    guint64 pages_at;
    GString *index;
    NtRowProbe *probes;
    guint rows, rows_max, segment_cells;
    NtRowNumber last_row;
    guint8 page[NT_SET_PAGE_CELLS * CELL_BYTES_MAX + NT_NOTE_ROW_BYTES], *page_end;
};

NtSetWriter *nt_set_writer_new(const char *path)
{
    NtSetWriter *writer = g_new0(NtSetWriter, 1);
    writer->path = g_strdup(path);
    writer->file = -1;
    writer->out = g_string_new(NULL);
    writer->checksums = g_string_new(NULL);
    writer->ends = g_string_new(NULL);
    writer->last_qualifier = g_string_new(NULL);
    writer->segments = g_string_new(NULL);
    writer->index = g_string_new(NULL);
    writer->page_end = writer->page;
    nt_put_be(writer->ends, 0, 4);
    return writer;
}

void nt_set_writer_free(NtSetWriter *writer)
{
    if (writer->file >= 0) {
        close(writer->file);
        unlink(writer->path);
    }
    GString *buffers[] = {writer->out,      writer->checksums,      writer->ends,
                          writer->segments, writer->last_qualifier, writer->index};
    for (guint i = 0; i < G_N_ELEMENTS(buffers); i++)
        g_string_free(buffers[i], TRUE);
    g_free(writer->probes);
    g_free(writer->path);
    g_free(writer);
}

gboolean nt_set_writer_has_failed(const NtSetWriter *writer)
{
    return writer->failure != 0;
}

static guint64 position(const NtSetWriter *writer)
{
    return writer->flushed + writer->out->len;
}

static void add_checksums(NtSetWriter *writer, gsize len)
{
    for (gsize at = 0; at < len; at += NT_SET_CHUNK_BYTES)
        nt_put_be(writer->checksums,
                  nt_chunk_checksum((guint8 *)writer->out->str + at,
                                    MIN(len - at, NT_SET_CHUNK_BYTES), writer->checksums->len / 8),
                  8);
}

static void flush(NtSetWriter *writer, gsize len)
{
    if (writer->file < 0 && !writer->failure &&
        (writer->file = open(writer->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0)
        writer->failure = errno;
    for (gsize done = 0; done < len && !writer->failure;) {
        ssize_t written = write(writer->file, writer->out->str + done, len - done);
        if (written < 0 && errno != EINTR)
            writer->failure = errno;
        done += (gsize)MAX(written, 0);
    }
    g_string_erase(writer->out, 0, (gssize)len);
    writer->flushed += len;
}

static void sync_file(NtSetWriter *writer)
{
    if (!writer->failure && fdatasync(writer->file) != 0)
        writer->failure = errno;
    writer->synced = writer->flushed;
}

static void put(NtSetWriter *writer, const void *bytes, gsize len)
{
    nt_put(writer->out, bytes, len);
    if (writer->out->len <= NT_CELL_SET_MEMORY_BYTES)
        return;
    gsize whole_chunks = writer->out->len / NT_SET_CHUNK_BYTES * NT_SET_CHUNK_BYTES;
    add_checksums(writer, whole_chunks);
    flush(writer, whole_chunks);
    if (writer->flushed - writer->synced >= SYNC_EVERY_BYTES)
        sync_file(writer);
}

guint32 nt_set_writer_add_qualifier(NtSetWriter *writer, NtSlice qualifier)
{
    if (writer->qualifiers && nt_slice_equal(qualifier, nt_slice_of_buffer(writer->last_qualifier)))
        return (guint32)writer->qualifiers - 1;
    writer->last_qualifier->len = 0;
    nt_put_slice(writer->last_qualifier, qualifier);
    put(writer, qualifier.data, qualifier.len);
    if (position(writer) > G_MAXUINT32)
        writer->failure = EFBIG;
    nt_put_be(writer->ends, position(writer), 4);
    return (guint32)writer->qualifiers++;
}

void nt_set_writer_end_qualifiers(NtSetWriter *writer)
{
    writer->ends_at = position(writer);
    for (gsize at = 0; at < writer->ends->len; at += NT_SET_CHUNK_BYTES)
        put(writer, writer->ends->str + at, MIN(writer->ends->len - at, NT_SET_CHUNK_BYTES));
    g_string_free(writer->ends, TRUE);
    writer->ends = g_string_new(NULL);
    writer->reference_bytes = nt_set_reference_bytes(writer->qualifiers);
    writer->pages_at = position(writer);
}

static void put_last_row(const NtSetWriter *writer, GString *out)
{
    guint8 row[NT_NOTE_ROW_BYTES];
    nt_row_number_store(row, writer->last_row);
    nt_put(out, row, sizeof row);
}

static void end_page(NtSetWriter *writer)
{
    put(writer, writer->page, (gsize)(writer->page_end - writer->page));
    writer->page_end = writer->page;
    put_last_row(writer, writer->index);
    nt_put_be(writer->index, position(writer) - writer->pages_at, 4);
}

static void end_segment(NtSetWriter *writer)
{
    guint32 blocks = writer->rows * FILTER_BITS_PER_ROW / 8 / sizeof(NtFilterBlock) + 1;
    g_autofree NtFilterBlock *filter = g_new0(NtFilterBlock, blocks);
    for (const NtRowProbe *probe = writer->probes; probe < writer->probes + writer->rows; probe++)
        for (guint i = 0; i < G_N_ELEMENTS(filter->words); i++)
            filter[nt_probe_block(probe, blocks)].words[i] |= probe->bits.words[i];

    put_last_row(writer, writer->segments);
    nt_put_be(writer->segments, writer->pages_at, 8);
    nt_put_be(writer->segments, position(writer), 8);
    nt_put_be(writer->segments, writer->index->len / NT_SET_PAGE_ENTRY_BYTES, 4);
    nt_put_be(writer->segments, blocks, 4);
    put(writer, writer->index->str, writer->index->len);
    put(writer, filter, blocks * sizeof *filter);
    g_string_truncate(writer->index, 0);
    writer->rows = writer->segment_cells = 0;
    writer->pages_at = position(writer);
}

static guint leading_zero_bytes(NtRowNumber number)
{
    guint64 high = (guint64)(number >> 64);
    return (guint)(high ? __builtin_clzll(high) : 64 + __builtin_clzll((guint64)number)) / 8;
}

static guint trailing_zero_bytes(NtRowNumber number)
{
    guint64 low = (guint64)number;
    return (guint)(low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((guint64)(number >> 64))) / 8;
}

static void remember_row(NtSetWriter *writer, NtRowNumber row)
{
    if (writer->rows == writer->rows_max) {
        writer->rows_max = MAX(writer->rows_max * 4, NT_SET_PAGE_CELLS);
        writer->probes = g_renew(NtRowProbe, writer->probes, writer->rows_max);
    }
    guint8 bytes[NT_NOTE_ROW_BYTES];
    nt_row_number_store(bytes, row);
    writer->probes[writer->rows++] = nt_row_probe(bytes);
}

void nt_set_writer_add_cell(NtSetWriter *writer, NtRowNumber row, guint32 reference)
{
    if (writer->segment_cells == 0 || row != writer->last_row)
        remember_row(writer, row);
    guint8 *at = writer->page_end;
    NtRowNumber before = at == writer->page ? 0 : writer->last_row;
    if (row == before) {
        *at++ = NT_SET_SAME_ROW;
    } else {
        guint shared = leading_zero_bytes(row ^ before);
        guint fresh = NT_NOTE_ROW_BYTES - shared - trailing_zero_bytes(row);
        *at++ = (guint8)(shared << 4 | (fresh - 1));
        nt_row_number_store(at, row << 8 * shared);
        at += fresh;
    }
    guint32 leading = GUINT32_TO_BE(reference << 8 * (4 - writer->reference_bytes));
    memcpy(at, &leading, sizeof leading);
    writer->page_end = at + writer->reference_bytes;
    writer->last_row = row;
    writer->cells++;
    if (++writer->segment_cells % NT_SET_PAGE_CELLS == 0)
        end_page(writer);
    if (writer->segment_cells == SEGMENT_CELLS)
        end_segment(writer);
}

static void put_tail(NtSetWriter *writer, const NtRowAlphabet *alphabet)
{
    if (writer->page_end > writer->page)
        end_page(writer);
    if (writer->segment_cells)
        end_segment(writer);
    guint64 segments_at = position(writer);
    put(writer, alphabet, sizeof *alphabet);
    put(writer, writer->segments->str, writer->segments->len);
    const guint64 numbers[] = {position(writer),
                               writer->cells,
                               writer->qualifiers,
                               writer->ends_at,
                               writer->segments->len / NT_SET_SEGMENT_ENTRY_BYTES,
                               segments_at};
    GString *out = writer->out;
    add_checksums(writer, out->len);
    nt_put_slice(out, nt_slice_of_buffer(writer->checksums));
    gsize footer_at = out->len;
    nt_put(out, NT_SET_MAGIC, NT_SET_MAGIC_BYTES);
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
        nt_put_be(out, numbers[i], 8);
    nt_put_be(out, nt_chunk_checksum((guint8 *)out->str + footer_at, out->len - footer_at, 0), 8);
}

NtCellSet *nt_set_writer_finish(NtSetWriter *writer, const NtRowAlphabet *alphabet, GError **error)
{
    put_tail(writer, alphabet);
    if (position(writer) <= NT_CELL_SET_MEMORY_BYTES) {
        g_autoptr(GBytes) bytes = g_bytes_new(writer->out->str, writer->out->len);
        return nt_cell_set_open(bytes, writer->path, error);
    }
    flush(writer, writer->out->len);
    sync_file(writer);
    if (writer->failure) {
        g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "%s: %s", writer->path,
                    g_strerror(writer->failure));
        return NULL;
    }
    NtCellSet *set =
        nt_sync_parent(writer->path, error) ? nt_cell_set_open_file(writer->path, error) : NULL;
    if (set) {
        close(writer->file);
        writer->file = -1;
    }
    return set;
}
