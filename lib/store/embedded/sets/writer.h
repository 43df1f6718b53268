/* Writes a cell set: all its qualifiers, then its cells, each in rising order with no repeats.
 * Private to this folder. */
#pragma once

#include "lib/store/embedded/sets/layout.h"

typedef struct NtSetWriter NtSetWriter;

/* The file is made only if the set outgrows NT_CELL_SET_MEMORY_BYTES. */
NtSetWriter *nt_set_writer_new(const char *path);
/* Deletes the file of a set that was not finished. */
void nt_set_writer_free(NtSetWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSetWriter, nt_set_writer_free)

/* Returns its number. One that equals the last gets the same. */
guint32 nt_set_writer_add_qualifier(NtSetWriter *writer, NtSlice qualifier);
void nt_set_writer_end_qualifiers(NtSetWriter *writer);
void nt_set_writer_add_cell(NtSetWriter *writer, NtRowNumber row, guint32 reference);
/* A write failed, so adding more is in vain. */
gboolean nt_set_writer_has_failed(const NtSetWriter *writer);
/* A file is synced, with its name. */
NtCellSet *nt_set_writer_finish(NtSetWriter *writer, const NtRowAlphabet *alphabet, GError **error);
