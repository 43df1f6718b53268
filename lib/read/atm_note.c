#include "lib/read/atm_note.h"

#include "lib/read/fsn_record.h"

#define WHOLLY_UNREAD "????????????"
#define ANY_TIME "2000-01-01T00:00:00Z"

static NtImageFormat format_of(NtSlice image)
{
    if (nt_strip_prefix(&image, "\xFF\xD8\xFF"))
        return NT_IMAGE_JPEG;
    if (nt_strip_prefix(&image, "\x89PNG"))
        return NT_IMAGE_PNG;
    if (nt_strip_prefix(&image, "BM"))
        return NT_IMAGE_BMP;
    return image.len == NT_FSN_IMAGE_BYTES ? NT_IMAGE_FSN : NT_IMAGE_NONE;
}

static NtRecord *read_cells(NtFields *fields, const NtSlice given[NT_COLUMNS], NtColumn *culprit,
                            GError **error)
{
    NtSlice cells[NT_COLUMNS];
    memcpy(cells, given, sizeof cells);
    if (cells[NT_COLUMN_SERIAL].len == 0)
        cells[NT_COLUMN_SERIAL] = nt_slice_of_text(WHOLLY_UNREAD);
    if (cells[NT_COLUMN_TIME].len == 0)
        cells[NT_COLUMN_TIME] = nt_slice_of_text(ANY_TIME);
    return nt_fields_read(fields, cells, culprit, error);
}

gboolean nt_atm_note_take(NtReading *reading, NtFields *fields, const NtSlice cells[NT_COLUMNS],
                          NtSlice image, const char *place, GError **error)
{
    g_autoptr(GError) cause = NULL;
    NtColumn culprit;
    const NtRecord *read = read_cells(fields, cells, &culprit, &cause);
    if (!read) {
        nt_reading_problem(reading, "%s, %s: %s", place, nt_column_name(culprit), cause->message);
        return TRUE;
    }
    NtRecord record = *read;
    if (cells[NT_COLUMN_TIME].len == 0)
        record.time_ms = NT_TIME_UNKNOWN;
    for (guint i = 0; i < record.serial.len; i++)
        if (record.serial.chars[i] == '*' && record.text[NT_TEXT_CURRENCY].len &&
            !nt_fsn_star_is_real(&record))
            record.serial.chars[i] = NT_SERIAL_UNREAD;
    if (image.len <= NT_IMAGE_BYTES_MAX && (record.image_format = format_of(image)))
        record.image = image;
    else if (image.len)
        nt_reading_problem(reading,
                           "%s: the note is kept without its image, which is not a JPEG, PNG or "
                           "BMP of at most %d KiB",
                           place, NT_IMAGE_BYTES_MAX / 1024);
    return nt_reading_take(reading, &record, error);
}
