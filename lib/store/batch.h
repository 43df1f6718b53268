/* Cells waiting to be written together. The batch owns their bytes. */
#pragma once

#include "lib/base/bytes.h"
#include "lib/store/schema.h"

/* A borrowed cell. */
typedef struct {
    NtSlice row, qualifier, value;
} NtCell;

typedef struct NtBatch NtBatch;

NtBatch *nt_batch_new(void);
void nt_batch_free(NtBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtBatch, nt_batch_free)

/* Copies the cell. `row` is as wide as the family's rows. */
void nt_batch_add(NtBatch *batch, NtFamily family, const guint8 *row, NtSlice qualifier,
                  NtSlice value);
/* Moves every cell of `from`, which is left empty. */
void nt_batch_absorb(NtBatch *batch, NtBatch *from);
/* Orders each family by row and qualifier, and keeps one of the cells that share both. */
void nt_batch_sort(NtBatch *batch);

gsize nt_batch_count(const NtBatch *batch, NtFamily family);
/* It lives until the batch changes. Equal qualifiers often share their bytes, and others never. */
NtCell nt_batch_cell(const NtBatch *batch, NtFamily family, gsize index);
/* The memory that the batch holds. */
gsize nt_batch_bytes(const NtBatch *batch);
