/* The packed form of a run of records, in blocks and in journal chunks alike.
 * Each record holds only what differs from the one before. docs/architecture.md draws it. */
#pragma once

#include "lib/note/record.h"

typedef struct NtPacker NtPacker;

NtPacker *nt_packer_new(void);
void nt_packer_free(NtPacker *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtPacker, nt_packer_free)

/* Copies what it needs. */
void nt_packer_add(NtPacker *packer, const NtRecord *record);
guint nt_packer_count(const NtPacker *packer);
/* The size so far, images included. */
gsize nt_packer_bytes(const NtPacker *packer);
/* Appends the records to `records` and then their images to `images`, which may be the same
 * buffer, and leaves the packer empty. */
void nt_packer_finish(NtPacker *packer, GString *records, GString *images);

typedef enum {
    NT_UNPACKED_RECORD,
    NT_UNPACKED_BAD_RECORD, /* the error says why; the next record can still be read */
    NT_UNPACKED_END,
    NT_UNPACKED_DAMAGED, /* the error says why; nothing more can be read */
} NtUnpacked;

typedef struct {
    NtRecord record;       /* the current one; its slices point into the packed bytes */
    guint32 texts_changed; /* 1 << NT_TEXT_x for each that may differ from the last good record */
    gboolean only_serial_changed; /* and the image, since the record before, good or bad */
    guint64 left;
    /* Private. */
    NtCursor changes, times, serials, texts, images;
    gboolean without_images, last_was_good;
    guint32 texts_abnormal;
} NtUnpacker;

/* Starts on records that are followed directly by their images. The bytes need not be trusted. */
void nt_unpacker_init(NtUnpacker *unpacker, NtSlice packed, gint64 received_ms);
/* Starts on records whose images lie elsewhere. With NULL `images`, each image is left empty. */
void nt_unpacker_init_split(NtUnpacker *unpacker, NtSlice records, const NtSlice *images,
                            gint64 received_ms);
NtUnpacked nt_unpacker_next(NtUnpacker *unpacker, GError **error);
