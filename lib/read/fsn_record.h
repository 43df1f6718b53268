/* Makes normal records from FSN's. Identity depends on how, so it is frozen. */
#pragma once

#include "lib/read/captures.h"
#include "lib/read/fsn.h"

/* What follows a record's fields. */
typedef enum {
    NT_FSN_TAIL_NONE,
    NT_FSN_TAIL_IMAGE,
    NT_FSN_TAIL_IMAGE_AND_BUNDLE, /* then 105 bytes of text: bundle, operator, cassette and more */
    NT_FSN_TAIL_JPEG,
} NtFsnTail;

typedef struct {
    NtFsnLayout layout;
    NtFsnTail tail;
} NtFsnVariant;

typedef struct NtFsnDecoder NtFsnDecoder;

gsize nt_fsn_record_bytes(NtFsnVariant variant);

/* Whether these bytes could be a record's fields, as opposed to a slice across two records. */
gboolean nt_fsn_fields_plausible(NtFsnLayout layout, const guint8 *fields);

/* Whether `*` is a character of this currency's serials, and not a machine's mark for unread. */
gboolean nt_fsn_star_is_real(const NtRecord *record);

/* `head_2018` is NULL in a 2013 file. It borrows what `options` points to. */
NtFsnDecoder *nt_fsn_decoder_new(NtFsnVariant variant, const guint8 *head_2018,
                                 const NtReadOptions *options);
void nt_fsn_decoder_free(NtFsnDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtFsnDecoder, nt_fsn_decoder_free)

/* The record lives until the next call, and no longer than `bytes`. NULL, with the cause alone in
 * `error`, for a damaged one. */
NtRecord *nt_fsn_decode(NtFsnDecoder *decoder, const guint8 *bytes, GError **error);
