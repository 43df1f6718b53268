/* The layouts of FSN, the file that Chinese counters, sorters and ATMs write, and its writer. */
#pragma once

#include "lib/note/record.h"

/* These numbers are stored, as the first of a record's vendor bytes. */
typedef enum {
    NT_FSN_2013 = 1,
    NT_FSN_2018,
    NT_FSN_2018_NARROW, /* from 32-bit builds, whose value takes four bytes */
} NtFsnLayout;

enum {
    NT_FSN_IMAGE_BYTES = 1544,
    NT_FSN_IMAGE_STRIP_AT = 8, /* 384 columns of 32 bits, the top pixel in the highest */
    NT_FSN_FIELDS_BYTES_MAX = 100,
    NT_FSN_SERIAL_UNITS = 12,
    NT_FSN_MACHINE_UNITS = 24,
    NT_FSN_CURRENCY_UNITS = 4,
    /* In every record. */
    NT_FSN_TIME_AT = 2,
    NT_FSN_FLAG_AT = 4,
    NT_FSN_CURRENCY_AT = 12,
    NT_FSN_EDITION_AT = 20,
    NT_FSN_VALUE_AT = 22,
    /* In a 2013 record. */
    NT_FSN_MACHINE_AT = 50,
    /* In every head. */
    NT_FSN_HEAD_LAYOUT_AT = 10,
    NT_FSN_HEAD_IMAGES_AT = 12,
    NT_FSN_HEAD_TAG_AT = 14,
    NT_FSN_WITHOUT_IMAGES = 0x2D,
    NT_FSN_WITH_IMAGES = 0x2E,
    /* In a 2018 head. */
    NT_FSN_HEAD_MACHINE_AT = 42,
};

#define NT_FSN_HEAD_START "\x14\0\x0A\0\x07\0\x1A\0"
#define NT_FSN_HEAD_TAG "S\0N\0o\0"
#define NT_FSN_HEAD_END "\0\0\1\0\2\0\3\0"

typedef struct {
    guint head_bytes, count_at;
    guint fields_bytes; /* a record without its image */
    guint value_bytes, serial_at;
} NtFsnShape;

/* By NtFsnLayout. */
extern const NtFsnShape nt_fsn_shapes[];

/* The years of the yuan's editions, by FSN's code, NULL-terminated. */
extern const char *const nt_fsn_yuan_editions[];

static inline guint64 nt_fsn_load(const guint8 *in, guint width)
{
    guint64 value = 0;
    for (guint i = 0; i < width; i++)
        value |= (guint64)in[i] << 8 * i;
    return value;
}

static inline void nt_fsn_store(guint8 *out, guint64 value, guint width)
{
    for (guint i = 0; i < width; i++)
        out[i] = (guint8)(value >> 8 * i);
}

/* Appends a head. The 2018 layout names its one device there. */
void nt_fsn_write_head(GString *out, NtFsnLayout layout, gboolean images, guint32 count,
                       NtSlice device);

/* Appends a record. One that was read from the same layout gets its fields back byte for byte.
 * FSN holds no event or transaction, only whole values, and the time in two-second steps. */
void nt_fsn_write_record(GString *out, NtFsnLayout layout, gboolean images, const NtRecord *record);

/* What a 2013 file cannot hold of a record. The first three leave the whole record out. */
typedef enum {
    NT_FSN_LOSS_STATUS,
    NT_FSN_LOSS_CYRILLIC,
    NT_FSN_LOSS_LONG_SERIAL,
    NT_FSN_LOSS_TIME,
    NT_FSN_LOSS_DEVICE,
    NT_FSN_LOSS_CURRENCY,
    NT_FSN_LOSS_VALUE,
    NT_FSN_LOSS_EDITION,
    NT_FSN_LOSS_VERDICT,
    NT_FSN_LOSS_OUTCOME,
    NT_FSN_LOSS_IMAGE,
    NT_FSN_LOSSES,
    NT_FSN_LEFT_OUT = (1 << NT_FSN_LOSS_TIME) - 1,
} NtFsnLoss;

/* By NtFsnLoss: a name for programs and one for people. */
extern const char *const nt_fsn_loss_names[NT_FSN_LOSSES][2];

/* A bit for each NtFsnLoss. */
guint nt_fsn_losses(const NtRecord *record);

/* Writes the vendor bytes that turn `record` back into the machine's `fields`, and returns their
 * length: the layout, a 7-byte map of the 16-bit units that differ from what the record alone
 * would give, and those units. A reader may append whatever followed the image. */
gsize nt_fsn_vendor_bytes(NtFsnLayout layout, const NtRecord *record, const guint8 *fields,
                          guint8 out[NT_VENDOR_BYTES_MAX]);
