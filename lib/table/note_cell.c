#include "lib/table/note_cell.h"

#include "lib/base/error.h"

#define TIME_BYTES 6
/* Subtracting from this puts the newest first and unknown times last. */
#define TIME_CEILING ((G_GINT64_CONSTANT(1) << 8 * TIME_BYTES) - 2)

/* The optional texts by their bit in a cell's mask. The usual ones fit its first byte. */
static const NtText optional_texts[] = {
    NT_TEXT_BRANCH,   NT_TEXT_TRANSACTION, NT_TEXT_ACCOUNT, NT_TEXT_CONTAINER,
    NT_TEXT_OPERATOR, NT_TEXT_AMOUNT,      NT_TEXT_ID,      NT_TEXT_STATUS,
};

enum {
    OPTIONAL_TEXTS = G_N_ELEMENTS(optional_texts),
    HAS_ORDINAL = 1 << OPTIONAL_TEXTS,
    HAS_OUTCOME = 2 << OPTIONAL_TEXTS,
};

void nt_note_type_put(GString *out, const NtRecord *record)
{
    for (NtText field = NT_TEXT_CURRENCY; field <= NT_TEXT_EDITION; field++)
        nt_put_sized(out, record->text[field]);
}

static void put_texts(GString *out, const NtRecord *record, const NtCodes *codes, guint mask)
{
    for (mask &= HAS_ORDINAL - 1; mask; mask &= mask - 1) {
        guint bit = (guint)__builtin_ctz(mask);
        if (optional_texts[bit] == NT_TEXT_BRANCH)
            nt_put_varint(out, codes->branch);
        else
            nt_put_sized(out, record->text[optional_texts[bit]]);
    }
}

void nt_note_cell_put(GString *qualifier, const NtRecord *record, const NtCodes *codes)
{
    guint own = (record->ordinal ? HAS_ORDINAL : 0) | (record->outcome ? HAS_OUTCOME : 0);
    guint supplied = 0;
#pragma GCC unroll 8
    for (guint bit = 0; bit < OPTIONAL_TEXTS; bit++)
        if (record->text[optional_texts[bit]].len)
            *(record->supplied >> optional_texts[bit] & 1 ? &supplied : &own) |= 1U << bit;
    gboolean event_supplied = (record->supplied & NT_SUPPLIED_EVENT) != 0;

    nt_put_be(qualifier, (guint64)(TIME_CEILING - record->time_ms), TIME_BYTES);
    nt_put_varint(qualifier, codes->device);
    nt_put_varint(qualifier, codes->note_type);
    nt_put_byte(qualifier, (guint8)(record->verdict << 4 | (event_supplied ? 0 : record->event)));
    nt_put_varint(qualifier, own);
    if (record->ordinal)
        nt_put_varint(qualifier, record->ordinal);
    if (record->outcome)
        nt_put_byte(qualifier, record->outcome);
    put_texts(qualifier, record, codes, own);

    nt_put_varint(qualifier, nt_zigzag(record->offset_minutes));
    if (record->time_ms == NT_TIME_UNKNOWN)
        nt_put_be(qualifier, (guint64)record->received_ms, TIME_BYTES);
    if (supplied || event_supplied) {
        nt_put_byte(qualifier, event_supplied ? record->event + 1 : 0);
        nt_put_varint(qualifier, supplied);
        put_texts(qualifier, record, codes, supplied);
    }
}

/* Returns the fields that it set, as bits of `supplied`. */
static guint16 take_texts(NtCursor *in, NtRecord *record, guint64 *branch, guint64 mask)
{
    guint16 fields = 0;
    for (mask &= HAS_ORDINAL - 1; mask; mask &= mask - 1) {
        guint bit = (guint)__builtin_ctzll(mask);
        fields |= 1U << optional_texts[bit];
        if (optional_texts[bit] == NT_TEXT_BRANCH)
            *branch = nt_take_varint(in);
        else
            record->text[optional_texts[bit]] = nt_take_sized(in);
    }
    return fields;
}

static void take_beyond_identity(NtCursor *in, NtRecord *record, guint64 *branch)
{
    record->offset_minutes = (gint16)nt_unzigzag(nt_take_varint(in));
    if (record->time_ms == NT_TIME_UNKNOWN)
        record->received_ms = (gint64)nt_take_be(in, TIME_BYTES);
    if (in->left == 0)
        return;
    guint8 event = nt_take_byte(in);
    record->supplied = take_texts(in, record, branch, nt_take_varint(in));
    if (event) {
        record->event = event - 1;
        record->supplied |= NT_SUPPLIED_EVENT;
    }
}

gboolean nt_note_cell_take(NtSlice qualifier, NtNames *names, NtRecord *record, NtSlice *identity,
                           GError **error)
{
    NtCursor in = nt_cursor(qualifier);
    *record = (NtRecord){.time_ms = TIME_CEILING - (gint64)nt_take_be(&in, TIME_BYTES)};
    guint64 device = nt_take_varint(&in), note_type = nt_take_varint(&in), branch = 0;
    guint8 kind = nt_take_byte(&in);
    record->event = kind & 15;
    record->verdict = kind >> 4;
    guint64 own = nt_take_varint(&in);
    if (own & HAS_ORDINAL)
        record->ordinal = (guint32)nt_take_varint(&in);
    if (own & HAS_OUTCOME)
        record->outcome = nt_take_byte(&in);
    take_texts(&in, record, &branch, own);
    *identity = nt_slice(qualifier.data, qualifier.len - in.left);
    take_beyond_identity(&in, record, &branch);
    if (in.failed || in.left || record->event >= NT_EVENTS || record->verdict >= NT_VERDICTS ||
        record->outcome >= NT_OUTCOMES)
        return nt_fail(error, NT_ERROR_CORRUPT, "a sighting's cell is damaged");

    NtSlice type_text;
    if (!nt_names_text(names, device, &record->text[NT_TEXT_DEVICE], error) ||
        !nt_names_text(names, note_type, &type_text, error) ||
        (branch && !nt_names_text(names, branch, &record->text[NT_TEXT_BRANCH], error)))
        return FALSE;
    NtCursor type = nt_cursor(type_text);
    for (NtText field = NT_TEXT_CURRENCY; field <= NT_TEXT_EDITION; field++)
        record->text[field] = nt_take_sized(&type);
    return TRUE;
}
