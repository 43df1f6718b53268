#include "lib/read/fsn_record.h"

#include "lib/base/error.h"
#include "lib/note/normal.h"
#include "lib/read/text/clock.h"
#include "lib/read/text/input.h"

enum {
    BUNDLE_BYTES = 105,
    BUNDLE_OPERATOR_AT = 24,
    BUNDLE_CASSETTE_AT = 40,
    JPEG_LENGTH_AT = 8,
    JPEG_AT = 12,
    JPEG_BYTES_MAX = 2044,
    HEAD_BRANCH_AT = 304,
    HEAD_OPERATOR_AT = 332,
    YUAN_SERIAL_LENGTH = 10,
    PLAUSIBLE_VALUE_MAX = 1000000,
};

/* A text field as last read; nearly every record repeats it. */
typedef struct {
    guint8 raw[2 * NT_FSN_MACHINE_UNITS];
    gsize raw_len;
    GString *text, *scratch;
} LastText;

struct NtFsnDecoder {
    NtFsnVariant variant;
    NtRecord record;
    NtClock clock;
    LastText last[NT_TEXTS];
    char *default_device;
    guint64 value;
    char value_text[sizeof "18446744073709551615"];
    guint8 vendor[NT_VENDOR_BYTES_MAX];
};

gsize nt_fsn_record_bytes(NtFsnVariant variant)
{
    static const gsize tails[] = {
        [NT_FSN_TAIL_IMAGE] = NT_FSN_IMAGE_BYTES,
        [NT_FSN_TAIL_IMAGE_AND_BUNDLE] = NT_FSN_IMAGE_BYTES + BUNDLE_BYTES,
        [NT_FSN_TAIL_JPEG] = JPEG_AT + JPEG_BYTES_MAX,
    };
    return nt_fsn_shapes[variant.layout].fields_bytes + tails[variant.tail];
}

static gboolean all_zero(const guint8 *bytes, gsize len)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, len - 1) == 0;
}

static gboolean read_wall_time(const guint8 *fields, gint64 *local_ms)
{
    int date = (int)nt_fsn_load(fields, 2), time = (int)nt_fsn_load(fields + NT_FSN_TIME_AT, 2);
    NtWallTime wall = {1980 + (date >> 9), date >> 5 & 15, date & 31,
                       time >> 11,         time >> 5 & 63, (time & 31) * 2};
    return nt_wall_time_ms(&wall, local_ms);
}

static gboolean currency_plausible(const guint8 *fields)
{
    for (int i = 0; i < NT_FSN_CURRENCY_UNITS; i++) {
        guint8 character = fields[NT_FSN_CURRENCY_AT + 2 * i];
        if (character && !g_ascii_isprint(character))
            return FALSE;
    }
    return TRUE;
}

gboolean nt_fsn_fields_plausible(NtFsnLayout layout, const guint8 *fields)
{
    const NtFsnShape *shape = &nt_fsn_shapes[layout];
    const guint8 *currency = fields + NT_FSN_CURRENCY_AT;
    gint64 local_ms;
    guint8 first = fields[shape->serial_at];
    guint64 stated_length = nt_fsn_load(fields + shape->serial_at - 2, 2);
    gboolean has_currency = g_ascii_isalpha(currency[0]) && g_ascii_isalpha(currency[2]);
    gboolean serial_starts = first >= ' ' || (first == 0 && stated_length) ||
                             all_zero(fields + shape->serial_at, 2 * NT_FSN_SERIAL_UNITS);
    return currency_plausible(fields) && (has_currency || read_wall_time(fields, &local_ms)) &&
           nt_fsn_load(fields + NT_FSN_VALUE_AT, shape->value_bytes) <= PLAUSIBLE_VALUE_MAX &&
           stated_length < ' ' && serial_starts;
}

/* Takes the low byte of each unit. Bytes past ASCII are read as Latin-1, which keeps ids apart. */
static gboolean read_text(NtFsnDecoder *decoder, NtText field, const guint8 *raw, gsize units,
                          gsize unit_bytes, GError **error)
{
    LastText *last = &decoder->last[field];
    gsize len = units * unit_bytes;
    if (last->raw_len == len && memcmp(last->raw, raw, len) == 0)
        return TRUE;
    last->raw_len = 0;
    g_string_truncate(last->text, 0);
    for (gsize at = 0; at < len; at += unit_bytes)
        g_string_append_unichar(last->text, MAX(raw[at], ' '));
    NtSlice text = nt_trimmed(nt_slice_of_buffer(last->text)), *out = &decoder->record.text[field];
    *out = nt_slice(NULL, 0);
    if (text.len && !nt_text_normalise(field, text, last->scratch, out, error)) {
        g_prefix_error(error, "%s: ", nt_text_names[field]);
        *out = nt_slice(NULL, 0);
        return FALSE;
    }
    memcpy(last->raw, raw, last->raw_len = len);
    return TRUE;
}

/* What only some variants carry stays out of identity, so a copy in another layout adds nothing. */
static void read_supplied(NtFsnDecoder *decoder, NtText field, const guint8 *raw, gsize units,
                          gsize unit_bytes)
{
    read_text(decoder, field, raw, units, unit_bytes, NULL);
    decoder->record.supplied &= ~(1U << field);
    decoder->record.supplied |= (decoder->record.text[field].len > 0) << field;
}

NtFsnDecoder *nt_fsn_decoder_new(NtFsnVariant variant, const guint8 *head_2018,
                                 const NtReadOptions *options)
{
    NtFsnDecoder *decoder = g_new0(NtFsnDecoder, 1);
    decoder->variant = variant;
    decoder->clock.zone = options->zone;
    for (int i = 0; i < NT_TEXTS; i++) {
        decoder->last[i].text = g_string_new(NULL);
        decoder->last[i].scratch = g_string_new(NULL);
    }
    if (head_2018) {
        read_text(decoder, NT_TEXT_DEVICE, head_2018 + NT_FSN_HEAD_MACHINE_AT, NT_FSN_MACHINE_UNITS,
                  2, NULL);
        read_supplied(decoder, NT_TEXT_BRANCH, head_2018 + HEAD_BRANCH_AT, 14, 2);
        read_supplied(decoder, NT_TEXT_OPERATOR, head_2018 + HEAD_OPERATOR_AT, 4, 2);
    }
    NtSlice device = decoder->record.text[NT_TEXT_DEVICE];
    decoder->default_device = nt_slice_dup(device.len ? device : nt_slice_of_text(options->device));
    return decoder;
}

void nt_fsn_decoder_free(NtFsnDecoder *decoder)
{
    for (int i = 0; i < NT_TEXTS; i++) {
        g_string_free(decoder->last[i].text, TRUE);
        g_string_free(decoder->last[i].scratch, TRUE);
    }
    g_free(decoder->default_device);
    g_free(decoder);
}

static gboolean currency_is(const NtRecord *record, const char *code)
{
    return nt_slice_equal(record->text[NT_TEXT_CURRENCY], nt_slice(code, 3));
}

gboolean nt_fsn_star_is_real(const NtRecord *record)
{
    return currency_is(record, "USD") || currency_is(record, "INR");
}

static gboolean read_serial(NtRecord *record, const guint8 *raw, GError **error)
{
    gsize start = 0, end = NT_FSN_SERIAL_UNITS;
    while (end && (raw[2 * end - 2] == 0 || raw[2 * end - 2] == ' '))
        end--;
    /* A yuan serial has a known length, so spaces before that are padding. */
    while (end - start > YUAN_SERIAL_LENGTH && raw[2 * start] == ' ' && currency_is(record, "CNY"))
        start++;
    if (end == 0)
        end = NT_FSN_SERIAL_UNITS;
    guint8 text[NT_FSN_SERIAL_UNITS];
    for (gsize i = start; i < end; i++) {
        guint8 character = raw[2 * i];
        gboolean real =
            g_ascii_isalnum(character) || (character == '*' && nt_fsn_star_is_real(record));
        text[i] = real ? character : NT_SERIAL_UNREAD;
    }
    return nt_serial_parse(nt_slice(text + start, end - start), &record->serial, error);
}

static void read_time(NtFsnDecoder *decoder, const guint8 *fields)
{
    gint64 local_ms;
    int offset = 0;
    decoder->record.time_ms = NT_TIME_UNKNOWN;
    if (read_wall_time(fields, &local_ms)) {
        nt_clock_offset(&decoder->clock, local_ms, &offset);
        decoder->record.time_ms = local_ms - (gint64)offset * 60000;
    }
    decoder->record.offset_minutes = (gint16)offset;
}

static void read_note(NtFsnDecoder *decoder, const guint8 *fields)
{
    static const guint8 verdicts[] = {NT_VERDICT_SUSPECT, NT_VERDICT_GENUINE, NT_VERDICT_UNFIT,
                                      NT_VERDICT_UNFIT};
    NtRecord *record = &decoder->record;
    guint64 flag = nt_fsn_load(fields + NT_FSN_FLAG_AT, 2);
    record->verdict = flag < G_N_ELEMENTS(verdicts) ? verdicts[flag] : NT_VERDICT_NONE;

    guint64 code = nt_fsn_load(fields + NT_FSN_EDITION_AT, 2);
    gboolean known =
        currency_is(record, "CNY") && code < g_strv_length((char **)nt_fsn_yuan_editions);
    record->text[NT_TEXT_EDITION] = nt_slice_of_text(known ? nt_fsn_yuan_editions[code] : NULL);

    guint64 value =
        nt_fsn_load(fields + NT_FSN_VALUE_AT, nt_fsn_shapes[decoder->variant.layout].value_bytes);
    if (value != decoder->value || !decoder->value_text[0]) {
        decoder->value = value;
        g_snprintf(decoder->value_text, sizeof decoder->value_text, "%" G_GUINT64_FORMAT, value);
        record->text[NT_TEXT_VALUE] = nt_slice_of_text(decoder->value_text);
    }
}

static void read_bundle(NtFsnDecoder *decoder, const guint8 *bundle)
{
    read_supplied(decoder, NT_TEXT_OPERATOR, bundle + BUNDLE_OPERATOR_AT, 8, 1);
    const guint8 *cassette = bundle + BUNDLE_CASSETTE_AT;
    read_supplied(decoder, NT_TEXT_CONTAINER, cassette[0] > ' ' ? cassette : bundle, 24, 1);
    memcpy(decoder->vendor + decoder->record.vendor.len, bundle, BUNDLE_BYTES);
    decoder->record.vendor.len += BUNDLE_BYTES;
}

static void read_tail(NtFsnDecoder *decoder, const guint8 *tail)
{
    NtRecord *record = &decoder->record;
    record->image = nt_slice(NULL, 0);
    record->image_format = NT_IMAGE_NONE;
    if (decoder->variant.tail == NT_FSN_TAIL_JPEG) {
        guint64 len = nt_fsn_load(tail + JPEG_LENGTH_AT, 4);
        if (len && len <= JPEG_BYTES_MAX && !all_zero(tail + JPEG_AT, len)) {
            record->image = nt_slice(tail + JPEG_AT, len);
            record->image_format = NT_IMAGE_JPEG;
        }
    } else if (decoder->variant.tail != NT_FSN_TAIL_NONE && !all_zero(tail, NT_FSN_IMAGE_BYTES)) {
        record->image = nt_slice(tail, NT_FSN_IMAGE_BYTES);
        record->image_format = NT_IMAGE_FSN;
    }
    if (decoder->variant.tail == NT_FSN_TAIL_IMAGE_AND_BUNDLE)
        read_bundle(decoder, tail + NT_FSN_IMAGE_BYTES);
}

static gboolean read_fields(NtFsnDecoder *decoder, const guint8 *fields, GError **error)
{
    NtFsnLayout layout = decoder->variant.layout;
    NtRecord *record = &decoder->record;
    if (all_zero(fields, nt_fsn_shapes[layout].fields_bytes))
        return nt_fail(error, NT_ERROR_INVALID, "the record is all zeros");
    if (!currency_plausible(fields))
        return nt_fail(error, NT_ERROR_INVALID, "the record is damaged: its currency is not text");
    /* A machine may mark the currency of what it did not recognise; the sighting still counts. */
    read_text(decoder, NT_TEXT_CURRENCY, fields + NT_FSN_CURRENCY_AT, NT_FSN_CURRENCY_UNITS, 2,
              NULL);
    if (layout == NT_FSN_2013 && !read_text(decoder, NT_TEXT_DEVICE, fields + NT_FSN_MACHINE_AT,
                                            NT_FSN_MACHINE_UNITS, 2, error))
        return FALSE;
    if (record->text[NT_TEXT_DEVICE].len == 0)
        record->text[NT_TEXT_DEVICE] = nt_slice_of_text(decoder->default_device);
    if (record->text[NT_TEXT_DEVICE].len == 0)
        return nt_fail(error, NT_ERROR_INVALID, "the record names no machine");
    read_time(decoder, fields);
    read_note(decoder, fields);
    if (decoder->value > G_MAXUINT32)
        return nt_fail(error, NT_ERROR_INVALID, "the record is damaged: no note has its value");
    if (!read_serial(record, fields + nt_fsn_shapes[layout].serial_at, error))
        return FALSE;
    return record->time_ms != NT_TIME_UNKNOWN || record->text[NT_TEXT_CURRENCY].len ||
           nt_serial_unread(&record->serial) <= NT_SERIAL_UNREAD_INDEXED_MAX ||
           nt_fail(error, NT_ERROR_INVALID,
                   "the record is damaged: it has no date, currency or serial");
}

NtRecord *nt_fsn_decode(NtFsnDecoder *decoder, const guint8 *bytes, GError **error)
{
    NtFsnLayout layout = decoder->variant.layout;
    NtRecord *record = &decoder->record;
    if (!read_fields(decoder, bytes, error))
        return NULL;
    record->vendor =
        nt_slice(decoder->vendor, nt_fsn_vendor_bytes(layout, record, bytes, decoder->vendor));
    read_tail(decoder, bytes + nt_fsn_shapes[layout].fields_bytes);
    return record;
}
