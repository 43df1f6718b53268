#include "lib/block/records.h"

#include "lib/base/error.h"
#include "lib/note/normal.h"
#include "lib/note/short_text.h"

/* Bits of a record's change mask. Text n is CHANGED_TEXT << n. Like data lies together in streams,
 * which is what lets it compress. */
enum {
    CHANGED_TIME = 1 << 0,
    CHANGED_KIND = 1 << 1,
    CHANGED_ORDINAL = 1 << 2,
    CHANGED_VENDOR = 1 << 3,
    CHANGED_IMAGE_SHAPE = 1 << 4,
    CHANGED_OFFSET = 1 << 5,
    CHANGED_TEXT = 1 << 6,
    CHANGED_ANY = (CHANGED_TEXT << NT_TEXTS) - 1,
    ALL_TEXTS = (1 << NT_TEXTS) - 1,
};

enum {
    CHANGES,
    TIMES,
    SERIALS,
    TEXTS,
    IMAGES,
    STREAMS,
};

/* Where the last value of a field lies in the TEXTS stream. */
typedef struct {
    gsize at, len;
} Span;

/* The last record's fields, but for its texts. */
typedef struct {
    NtSerial serial;
    gint64 time_ms;
    gint16 offset_minutes;
    guint8 event, verdict, outcome, image_format;
    guint16 supplied;
    guint32 ordinal;
    gsize image_len;
} Last;

struct NtPacker {
    GString *stream[STREAMS];
    guint count;
    Last last;
    Span last_text[NT_TEXTS], last_vendor;
};

NtPacker *nt_packer_new(void)
{
    NtPacker *packer = g_new0(NtPacker, 1);
    for (guint i = 0; i < STREAMS; i++)
        packer->stream[i] = g_string_new(NULL);
    return packer;
}

void nt_packer_free(NtPacker *packer)
{
    for (guint i = 0; i < STREAMS; i++)
        g_string_free(packer->stream[i], TRUE);
    g_free(packer);
}

static Span put_text(GString *texts, NtSlice text)
{
    nt_put_sized(texts, text);
    return (Span){texts->len - text.len, text.len};
}

G_ALWAYS_INLINE static inline gboolean put_if_changed(GString *texts, Span *last, NtSlice text)
{
    if (nt_short_equal(text, nt_slice(texts->str + last->at, last->len)))
        return FALSE;
    *last = put_text(texts, text);
    return TRUE;
}

static void put_serial(GString *serials, const NtSerial *last, const NtSerial *serial)
{
    guint shared = 0;
    while (shared < serial->len && serial->chars[shared] == last->chars[shared])
        shared++;
    nt_put_byte(serials, (guint8)(shared << 4 | (serial->len - shared)));
    nt_put(serials, serial->chars + shared, serial->len - shared);
}

void nt_packer_add(NtPacker *packer, const NtRecord *record)
{
    const Last *last = &packer->last;
    GString *changes = packer->stream[CHANGES], *texts = packer->stream[TEXTS];

    guint32 mask = 0;
    if (record->time_ms != last->time_ms)
        mask |= CHANGED_TIME;
    if (record->event != last->event || record->verdict != last->verdict ||
        record->outcome != last->outcome || record->supplied != last->supplied)
        mask |= CHANGED_KIND;
    if (record->ordinal != last->ordinal)
        mask |= CHANGED_ORDINAL;
    if (record->image_format != last->image_format || record->image.len != last->image_len)
        mask |= CHANGED_IMAGE_SHAPE;
    if (record->offset_minutes != last->offset_minutes)
        mask |= CHANGED_OFFSET;
    if (put_if_changed(texts, &packer->last_vendor, record->vendor))
        mask |= CHANGED_VENDOR;
#pragma GCC unroll 12
    for (guint field = 0; field < NT_TEXTS; field++)
        if (put_if_changed(texts, &packer->last_text[field], record->text[field]))
            mask |= CHANGED_TEXT << field;

    nt_put_varint(changes, mask);
    if (mask & CHANGED_TIME)
        nt_put_varint(packer->stream[TIMES], nt_zigzag(record->time_ms - last->time_ms));
    if (mask & CHANGED_KIND) {
        nt_put_byte(changes, record->event);
        nt_put_byte(changes, record->verdict);
        nt_put_byte(changes, record->outcome);
        nt_put_be(changes, record->supplied, 2);
    }
    if (mask & CHANGED_ORDINAL)
        nt_put_varint(changes, record->ordinal);
    if (mask & CHANGED_IMAGE_SHAPE) {
        nt_put_byte(changes, record->image_format);
        nt_put_varint(changes, record->image.len);
    }
    if (mask & CHANGED_OFFSET)
        nt_put_be(changes, (guint16)record->offset_minutes, 2);
    put_serial(packer->stream[SERIALS], &last->serial, &record->serial);
    nt_put_slice(packer->stream[IMAGES], record->image);

    packer->last =
        (Last){record->serial,  record->time_ms,  record->offset_minutes, record->event,
               record->verdict, record->outcome,  record->image_format,   record->supplied,
               record->ordinal, record->image.len};
    packer->count++;
}

guint nt_packer_count(const NtPacker *packer)
{
    return packer->count;
}

gsize nt_packer_bytes(const NtPacker *packer)
{
    gsize bytes = 0;
    for (guint i = 0; i < STREAMS; i++)
        bytes += packer->stream[i]->len;
    return bytes;
}

void nt_packer_finish(NtPacker *packer, GString *records, GString *images)
{
    nt_put_varint(records, packer->count);
    for (guint i = 0; i < IMAGES; i++)
        nt_put_sized(records, nt_slice_of_buffer(packer->stream[i]));
    nt_put_slice(images, nt_slice_of_buffer(packer->stream[IMAGES]));

    NtPacker empty = {0};
    for (guint i = 0; i < STREAMS; i++)
        empty.stream[i] = g_string_truncate(packer->stream[i], 0);
    *packer = empty;
}

void nt_unpacker_init(NtUnpacker *unpacker, NtSlice packed, gint64 received_ms)
{
    NtCursor in = nt_cursor(packed);
    *unpacker = (NtUnpacker){.record.received_ms = received_ms, .left = nt_take_varint(&in)};
    unpacker->changes = nt_cursor(nt_take_sized(&in));
    unpacker->times = nt_cursor(nt_take_sized(&in));
    unpacker->serials = nt_cursor(nt_take_sized(&in));
    unpacker->texts = nt_cursor(nt_take_sized(&in));
    unpacker->images = in;
}

void nt_unpacker_init_split(NtUnpacker *unpacker, NtSlice records, const NtSlice *images,
                            gint64 received_ms)
{
    nt_unpacker_init(unpacker, records, received_ms);
    unpacker->changes.failed |= unpacker->images.failed || unpacker->images.left;
    unpacker->without_images = images == NULL;
    unpacker->images = nt_cursor(images ? *images : nt_slice(NULL, 0));
}

static void take_serial(NtCursor *serials, NtSerial *serial)
{
    guint8 lengths = nt_take_byte(serials);
    guint shared = lengths >> 4, fresh = lengths & 15;
    if (shared > serial->len || shared + fresh > NT_SERIAL_MAX) {
        serials->failed = TRUE;
        return;
    }
    memset(serial->chars + shared, 0, NT_SERIAL_MAX - shared);
    nt_take_into(serials, serial->chars + shared, fresh);
    serial->len = (guint8)(shared + fresh);
}

static void take_texts(NtUnpacker *unpacker, guint32 changed)
{
    unpacker->texts_changed = unpacker->last_was_good ? changed : ALL_TEXTS;
    unpacker->texts_abnormal &= ~changed;
    for (guint field = 0; changed >> field; field++) {
        if (!(changed >> field & 1))
            continue;
        unpacker->record.text[field] = nt_take_sized(&unpacker->texts);
        if (!nt_text_is_normal(field, unpacker->record.text[field]))
            unpacker->texts_abnormal |= 1U << field;
    }
}

static void take_record(NtUnpacker *unpacker)
{
    NtRecord *record = &unpacker->record;
    NtCursor *changes = &unpacker->changes;
    guint64 mask = nt_take_varint(changes);
    changes->failed |= mask > CHANGED_ANY;
    unpacker->only_serial_changed = mask == 0;

    if (mask & CHANGED_TIME)
        record->time_ms = (gint64)((guint64)record->time_ms +
                                   (guint64)nt_unzigzag(nt_take_varint(&unpacker->times)));
    if (mask & CHANGED_KIND) {
        record->event = nt_take_byte(changes);
        record->verdict = nt_take_byte(changes);
        record->outcome = nt_take_byte(changes);
        record->supplied = (guint16)nt_take_be(changes, 2);
    }
    if (mask & CHANGED_ORDINAL)
        record->ordinal = (guint32)nt_take_varint(changes);
    if (mask & CHANGED_IMAGE_SHAPE) {
        record->image_format = nt_take_byte(changes);
        guint64 len = nt_take_varint(changes);
        record->image.len = unpacker->without_images ? 0 : len;
    }
    if (mask & CHANGED_OFFSET)
        record->offset_minutes = (gint16)nt_take_be(changes, 2);
    if (mask & CHANGED_VENDOR)
        record->vendor = nt_take_sized(&unpacker->texts);
    take_texts(unpacker, (guint32)(mask / CHANGED_TEXT) & ALL_TEXTS);
    take_serial(&unpacker->serials, &record->serial);
    record->image = nt_take(&unpacker->images, record->image.len);
}

NtUnpacked nt_unpacker_next(NtUnpacker *unpacker, GError **error)
{
    gboolean at_end = unpacker->left == 0;
    if (!at_end) {
        unpacker->left--;
        take_record(unpacker);
    }
    const NtCursor *streams[] = {&unpacker->changes, &unpacker->times, &unpacker->serials,
                                 &unpacker->texts, &unpacker->images};
    for (guint i = 0; i < STREAMS; i++) {
        if (streams[i]->failed || (at_end && streams[i]->left)) {
            g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "the packed records are damaged");
            return NT_UNPACKED_DAMAGED;
        }
    }
    if (at_end)
        return NT_UNPACKED_END;

    if (unpacker->texts_abnormal)
        unpacker->last_was_good =
            nt_fail(error, NT_ERROR_INVALID, "its %s is not in normal form",
                    nt_text_names[g_bit_nth_lsf(unpacker->texts_abnormal, -1)]);
    else
        unpacker->last_was_good = nt_record_check(&unpacker->record, error);
    return unpacker->last_was_good ? NT_UNPACKED_RECORD : NT_UNPACKED_BAD_RECORD;
}
