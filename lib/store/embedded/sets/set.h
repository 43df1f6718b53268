/* An immutable, sorted set of cells that have no value, in memory or in a mapped file.
 *
 * The notes of one event share a qualifier, so a set holds each qualifier once and a sighting costs
 * little more than its serial. Damaged bytes give NT_ERROR_CORRUPT, never a wrong cell.
 * Any thread may use a set. */
#pragma once

#include "lib/store/store.h"

typedef struct NtCellSet NtCellSet;

/* `name` is for messages. Keeps a reference to `bytes`. */
NtCellSet *nt_cell_set_open(GBytes *bytes, const char *name, GError **error);
NtCellSet *nt_cell_set_open_file(const char *path, GError **error);
NtCellSet *nt_cell_set_ref(NtCellSet *set);
void nt_cell_set_unref(NtCellSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtCellSet, nt_cell_set_unref)

guint64 nt_cell_set_cells(const NtCellSet *set);
guint64 nt_cell_set_qualifiers(const NtCellSet *set);
guint64 nt_cell_set_qualifier_bytes(const NtCellSet *set);
NtSlice nt_cell_set_bytes(const NtCellSet *set);
/* Adds at least the bytes that its rows have. */
void nt_cell_set_add_alphabet(const NtCellSet *set, NtRowAlphabet *alphabet);

/* Bytes are checked when first read. After this they are checked again, as the system may have
 * fetched them from the disk anew. */
void nt_cell_set_distrust(const NtCellSet *set);
/* Checks every byte. */
gboolean nt_cell_set_is_intact(const NtCellSet *set);
