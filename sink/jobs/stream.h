/* A job's bulk data: a sequence of compressed registry cells.
 *
 * A stream is described by a JSON array of [segment, cells]. Each writer has a random segment of
 * its own, so one that stalls or dies spoils nothing: its cells count only once the job's entry
 * names them. Streams lie in a space, which is removed as a whole. */
#pragma once

#include "lib/table/registry.h"

enum {
    NT_STREAM_CELL_BYTES = 250 * 1024 /* this much always fits a cell */
};

typedef struct NtStreamWriter NtStreamWriter;

NtStreamWriter *nt_stream_writer_new(NtStore *store, const char *space);
void nt_stream_writer_free(NtStreamWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtStreamWriter, nt_stream_writer_free)

/* Adds one cell, which is read back whole. */
gboolean nt_stream_put_cell(NtStreamWriter *writer, NtSlice bytes, GError **error);
/* Adds as many cells as the bytes need. */
gboolean nt_stream_put(NtStreamWriter *writer, NtSlice bytes, GError **error);
/* Makes all that was added durable. */
gboolean nt_stream_sync(NtStreamWriter *writer, GError **error);
/* Makes the stream `owner[name]` end with all that this writer has added. */
void nt_stream_record(const NtStreamWriter *writer, json_t *owner, const char *name);

guint nt_stream_cells(const json_t *stream);
GBytes *nt_stream_read(NtStore *store, const char *space, const json_t *stream, guint cell,
                       GError **error);

gboolean nt_stream_remove_space(NtStore *store, const char *space, GError **error);
