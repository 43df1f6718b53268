#include "sink/jobs/stream.h"

#include "lib/base/compress.h"
#include "lib/base/crypto.h"
#include "lib/base/error.h"

/* A row ends with the segment and the cell's number in it. */
enum {
    SEGMENT_BYTES = 6,
    NUMBER_BYTES = 4,
    STORED_BYTES_MAX = 256 * 1024,
    PLAIN_BYTES_MAX = 1024 * 1024,
    UNSYNCED_BYTES_MAX = 1024 * 1024,
};

struct NtStreamWriter {
    NtStore *store;
    NtRegistryRow space;
    json_int_t segment, cells;
    NtBatch *unsynced;
};

static NtRegistryRow cell_row(NtRegistryRow space, json_int_t segment, json_int_t number)
{
    nt_store_be(space.bytes + NT_REGISTRY_NAME_END, (guint64)segment, SEGMENT_BYTES);
    nt_store_be(space.bytes + NT_REGISTRY_NAME_END + SEGMENT_BYTES, (guint64)number, NUMBER_BYTES);
    return space;
}

NtStreamWriter *nt_stream_writer_new(NtStore *store, const char *space)
{
    guint8 random[SEGMENT_BYTES];
    nt_random_bytes(random, sizeof random);
    NtStreamWriter *writer = g_new(NtStreamWriter, 1);
    *writer = (NtStreamWriter){store, nt_registry_row(NT_KIND_JOB_DATA, space),
                               (json_int_t)nt_load_be(random, sizeof random), 0, nt_batch_new()};
    return writer;
}

void nt_stream_writer_free(NtStreamWriter *writer)
{
    nt_batch_free(writer->unsynced);
    g_free(writer);
}

gboolean nt_stream_sync(NtStreamWriter *writer, GError **error)
{
    g_autoptr(NtBatch) batch = writer->unsynced;
    writer->unsynced = nt_batch_new();
    return nt_batch_count(batch, NT_FAMILY_REGISTRY) == 0 ||
           nt_store_put(writer->store, batch, error);
}

gboolean nt_stream_put_cell(NtStreamWriter *writer, NtSlice bytes, GError **error)
{
    g_autoptr(GString) frame = g_string_new(NULL);
    nt_compress(frame, bytes);
    if (frame->len > STORED_BYTES_MAX || bytes.len > PLAIN_BYTES_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "a row of the list is too large to store");
    NtRegistryRow row = cell_row(writer->space, writer->segment, writer->cells++);
    nt_batch_add(writer->unsynced, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0),
                 nt_slice_of_buffer(frame));
    return nt_batch_bytes(writer->unsynced) <= UNSYNCED_BYTES_MAX || nt_stream_sync(writer, error);
}

gboolean nt_stream_put(NtStreamWriter *writer, NtSlice bytes, GError **error)
{
    for (NtCursor in = nt_cursor(bytes); in.left;)
        if (!nt_stream_put_cell(writer, nt_take(&in, MIN(in.left, NT_STREAM_CELL_BYTES)), error))
            return FALSE;
    return TRUE;
}

static json_int_t member(const json_t *stream, gsize run, gsize index)
{
    return json_integer_value(json_array_get(json_array_get(stream, run), index));
}

void nt_stream_record(const NtStreamWriter *writer, json_t *owner, const char *name)
{
    if (!json_object_get(owner, name))
        json_object_set_new(owner, name, json_array());
    json_t *stream = json_object_get(owner, name);
    gsize runs = json_array_size(stream);
    if (runs && member(stream, runs - 1, 0) == writer->segment)
        json_array_remove(stream, runs - 1);
    json_array_append_new(stream, json_pack("[II]", writer->segment, writer->cells));
}

guint nt_stream_cells(const json_t *stream)
{
    json_int_t cells = 0;
    for (gsize run = 0; run < json_array_size(stream); run++)
        cells += member(stream, run, 1);
    return (guint)cells;
}

GBytes *nt_stream_read(NtStore *store, const char *space, const json_t *stream, guint cell,
                       GError **error)
{
    gsize run = 0;
    json_int_t number = cell;
    for (; run < json_array_size(stream) && number >= member(stream, run, 1); run++)
        number -= member(stream, run, 1);
    NtRegistryRow row =
        cell_row(nt_registry_row(NT_KIND_JOB_DATA, space), member(stream, run, 0), number);
    g_autoptr(GBytes) frame = NULL;
    if (!nt_registry_read(store, &row, &frame, error))
        return NULL;
    GBytes *plain = frame ? nt_decompress(nt_slice_of_bytes(frame), PLAIN_BYTES_MAX, NULL) : NULL;
    if (!plain)
        g_set_error(error, NT_ERROR, NT_ERROR_CORRUPT, "a part of the job is missing or damaged");
    return plain;
}

static gboolean doom(const NtCell *cell, gpointer batch)
{
    nt_batch_add(batch, NT_FAMILY_REGISTRY, cell->row.data, cell->qualifier, nt_slice(NULL, 0));
    return TRUE;
}

gboolean nt_stream_remove_space(NtStore *store, const char *space, GError **error)
{
    g_autoptr(NtBatch) doomed = nt_batch_new();
    NtRegistryRow start = nt_registry_row(NT_KIND_JOB_DATA, space);
    return nt_registry_scan(store, &start, NT_REGISTRY_NAME_END, doom, doomed, error) &&
           (nt_batch_count(doomed, NT_FAMILY_REGISTRY) == 0 ||
            nt_store_remove(store, doomed, error));
}
