/* Stored vendor bytes are differences from what write_fields() gives, so that is frozen. */
#include "lib/read/fsn.h"

enum {
    UNIT_MAP_BYTES = 7,
    EDITION_NONE = 9999,
    FLAG_NONE = 0xFFFF,
    HEAD_2018_PACKING_AT = 20,
};

const NtFsnShape nt_fsn_shapes[] = {
    [NT_FSN_2013] = {32, 20, 100, 2, 26},
    [NT_FSN_2018] = {350, 22, 88, 8, 32},
    [NT_FSN_2018_NARROW] = {350, 22, 84, 4, 28},
};

const char *const nt_fsn_yuan_editions[] = {"1990", "1999", "2005", "2015", "2019", "2020", NULL};

static guint8 *append_zeros(GString *out, gsize len)
{
    g_string_set_size(out, out->len + len);
    return memset(out->str + out->len - len, 0, len);
}

static void write_text(guint8 *out, gsize units, NtSlice text)
{
    for (gsize i = 0; i < MIN(units, text.len); i++)
        out[2 * i] = text.data[i] < 0x80 ? text.data[i] : '?';
}

static guint64 leading_number(const void *text, gsize len)
{
    guint64 number = 0;
    for (const guint8 *at = text; len && (guint)(*at - '0') < 10; at++, len--)
        number = number * 10 + (*at - '0');
    return number;
}

static void write_time(guint8 *out, const NtRecord *record)
{
    if (record->time_ms == NT_TIME_UNKNOWN)
        return;
    char text[NT_TIME_TEXT_BYTES];
    nt_time_format(record->time_ms, record->offset_minutes, text);
    guint64 years = leading_number(text, 4) - 1980;
    if (years > 127)
        return;
    nt_fsn_store(out, years << 9 | leading_number(text + 5, 2) << 5 | leading_number(text + 8, 2),
                 2);
    nt_fsn_store(out + NT_FSN_TIME_AT,
                 leading_number(text + 11, 2) << 11 | leading_number(text + 14, 2) << 5 |
                     leading_number(text + 17, 2) / 2,
                 2);
}

static guint edition_code(const NtRecord *record)
{
    NtSlice edition = record->text[NT_TEXT_EDITION];
    if (edition.len == 4 && nt_slice_equal(record->text[NT_TEXT_CURRENCY], nt_slice("CNY", 3)))
        for (guint code = 0; nt_fsn_yuan_editions[code]; code++)
            if (memcmp(edition.data, nt_fsn_yuan_editions[code], 4) == 0)
                return code;
    return EDITION_NONE;
}

/* `out` starts as zeros. */
static void write_fields(guint8 *out, NtFsnLayout layout, const NtRecord *record)
{
    static const guint16 flags[NT_VERDICTS] = {
        [NT_VERDICT_NONE] = FLAG_NONE, [NT_VERDICT_GENUINE] = 1, [NT_VERDICT_UNFIT] = 2};
    const NtFsnShape *shape = &nt_fsn_shapes[layout];
    NtSlice value = record->text[NT_TEXT_VALUE];
    guint64 whole = leading_number(value.data, value.len);
    write_time(out, record);
    nt_fsn_store(out + NT_FSN_FLAG_AT, flags[record->verdict], 2);
    write_text(out + NT_FSN_CURRENCY_AT, NT_FSN_CURRENCY_UNITS, record->text[NT_TEXT_CURRENCY]);
    nt_fsn_store(out + NT_FSN_EDITION_AT, edition_code(record), 2);
    if (whole <= G_MAXUINT64 >> (64 - 8 * shape->value_bytes))
        nt_fsn_store(out + NT_FSN_VALUE_AT, whole, shape->value_bytes);
    nt_fsn_store(out + shape->serial_at - 2, MIN(record->serial.len, NT_FSN_SERIAL_UNITS), 2);
    write_text(out + shape->serial_at, NT_FSN_SERIAL_UNITS,
               nt_slice(record->serial.chars, record->serial.len));
    if (layout == NT_FSN_2013)
        write_text(out + NT_FSN_MACHINE_AT, NT_FSN_MACHINE_UNITS, record->text[NT_TEXT_DEVICE]);
}

gsize nt_fsn_vendor_bytes(NtFsnLayout layout, const NtRecord *record, const guint8 *fields,
                          guint8 out[NT_VENDOR_BYTES_MAX])
{
    guint8 plain[NT_FSN_FIELDS_BYTES_MAX] = {0};
    write_fields(plain, layout, record);
    guint64 map = 0;
    gsize len = 1 + UNIT_MAP_BYTES;
    for (guint at = 0, end = nt_fsn_shapes[layout].fields_bytes; at < end; at += 2) {
        while (at + 8 < end && memcmp(plain + at, fields + at, 8) == 0)
            at += 8;
        if (memcmp(plain + at, fields + at, 2) != 0) {
            map |= G_GUINT64_CONSTANT(1) << at / 2;
            memcpy(out + len, fields + at, 2);
            len += 2;
        }
    }
    out[0] = layout;
    nt_store_be(out + 1, map, UNIT_MAP_BYTES);
    return len;
}

static void apply_vendor_bytes(guint8 *out, NtFsnLayout layout, NtSlice vendor)
{
    NtCursor in = nt_cursor(vendor);
    guint source = nt_take_byte(&in);
    if (source < NT_FSN_2013 || source > NT_FSN_2018_NARROW)
        return;
    /* The layouts agree on everything before the value. */
    guint end = source == layout ? nt_fsn_shapes[layout].fields_bytes : NT_FSN_VALUE_AT;
    guint64 map = nt_take_be(&in, UNIT_MAP_BYTES);
    for (guint at = 0; at < end; at += 2)
        if (map >> at / 2 & 1)
            nt_take_into(&in, out + at, 2);
}

void nt_fsn_write_record(GString *out, NtFsnLayout layout, gboolean images, const NtRecord *record)
{
    guint fields_bytes = nt_fsn_shapes[layout].fields_bytes;
    guint8 *fields = append_zeros(out, fields_bytes + (images ? NT_FSN_IMAGE_BYTES : 0));
    write_fields(fields, layout, record);
    apply_vendor_bytes(fields, layout, record->vendor);
    if (images && record->image_format == NT_IMAGE_FSN && record->image.len == NT_FSN_IMAGE_BYTES)
        memcpy(fields + fields_bytes, record->image.data, NT_FSN_IMAGE_BYTES);
}

void nt_fsn_write_head(GString *out, NtFsnLayout layout, gboolean images, guint32 count,
                       NtSlice device)
{
    static const guint8 start[8] = NT_FSN_HEAD_START, tag[6] = NT_FSN_HEAD_TAG,
                        end[8] = NT_FSN_HEAD_END;
    const NtFsnShape *shape = &nt_fsn_shapes[layout];
    guint8 *head = append_zeros(out, shape->head_bytes);
    memcpy(head, start, sizeof start);
    head[NT_FSN_HEAD_LAYOUT_AT] = layout == NT_FSN_2013 ? 1 : 2;
    head[NT_FSN_HEAD_IMAGES_AT] = images ? NT_FSN_WITH_IMAGES : NT_FSN_WITHOUT_IMAGES;
    memcpy(head + NT_FSN_HEAD_TAG_AT, tag, sizeof tag);
    nt_fsn_store(head + shape->count_at, count, 4);
    memcpy(head + shape->head_bytes - sizeof end, end, sizeof end);
    if (layout != NT_FSN_2013) {
        head[HEAD_2018_PACKING_AT] = 1;
        write_text(head + NT_FSN_HEAD_MACHINE_AT, NT_FSN_MACHINE_UNITS, device);
    }
}

const char *const nt_fsn_loss_names[NT_FSN_LOSSES][2] = {
    {"fsn_status", "left out: status events"},
    {"fsn_cyrillic", "left out: Cyrillic serials"},
    {"fsn_long_serial", "left out: serials of over 12 characters"},
    {"fsn_time", "times cut to an even second, or blank outside 1980 to 2107"},
    {"fsn_device", "device names cut to 24 ASCII characters"},
    {"fsn_currency", "currencies cut to 4 ASCII characters"},
    {"fsn_value", "values that lose their fraction, or are 0 above 65535"},
    {"fsn_edition", "editions dropped"},
    {"fsn_verdict", "counterfeit or unrecognised notes written as suspect"},
    {"fsn_outcome", "rejected or retracted notes that are not marked so"},
    {"fsn_image", "JPEG, PNG or BMP images dropped"},
};

static gboolean is_ascii(NtSlice text)
{
    for (gsize i = 0; i < text.len; i++)
        if (text.data[i] >= 0x80)
            return FALSE;
    return TRUE;
}

guint nt_fsn_losses(const NtRecord *record)
{
    const NtSlice *text = record->text, value = text[NT_TEXT_VALUE];
    guint8 packed_time[4] = {0};
    write_time(packed_time, record);
    gboolean keeps_machine = record->vendor.len && record->vendor.data[0] == NT_FSN_2013;
    const gboolean lost[NT_FSN_LOSSES] = {
        record->event == NT_EVENT_STATUS,
        !is_ascii(nt_slice(record->serial.chars, record->serial.len)),
        record->serial.len > NT_FSN_SERIAL_UNITS,
        record->time_ms != NT_TIME_UNKNOWN &&
            (record->time_ms % 2000 || !nt_fsn_load(packed_time, 2)),
        !keeps_machine &&
            (text[NT_TEXT_DEVICE].len > NT_FSN_MACHINE_UNITS || !is_ascii(text[NT_TEXT_DEVICE])),
        text[NT_TEXT_CURRENCY].len > NT_FSN_CURRENCY_UNITS || !is_ascii(text[NT_TEXT_CURRENCY]),
        value.len && (value.len > 5 || memchr(value.data, '.', value.len) ||
                      leading_number(value.data, value.len) > G_MAXUINT16),
        text[NT_TEXT_EDITION].len && edition_code(record) == EDITION_NONE,
        record->verdict == NT_VERDICT_COUNTERFEIT || record->verdict == NT_VERDICT_UNRECOGNISED,
        record->outcome != NT_OUTCOME_NONE,
        record->image_format != NT_IMAGE_NONE && record->image_format != NT_IMAGE_FSN,
    };
    guint losses = 0;
    for (guint loss = 0; loss < NT_FSN_LOSSES; loss++) {
        if (lost[loss] && NT_FSN_LEFT_OUT >> loss & 1)
            return 1U << loss;
        losses |= (guint)lost[loss] << loss;
    }
    return losses;
}
