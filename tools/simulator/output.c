#include "tools/simulator/output.h"

#include "lib/base/error.h"
#include "tools/simulator/glyphs.h"

#include <errno.h>
#include <stdio.h>

enum {
    FLUSH_BYTES = 64 * 1024,
};

struct SimOutput {
    SimOutputOptions options;
    char *name, *device;
    FILE *file;
    int write_errno;
    GString *buffer;
    guint64 notes;
    gint64 time_ms;
    char time_text[NT_TIME_TEXT_BYTES];
};

static NtFsnLayout fsn_layout(const SimOutput *output)
{
    return output->options.format == SIM_FORMAT_FSN ? NT_FSN_2013 : NT_FSN_2018;
}

static void write_fsn_head(SimOutput *output, guint64 notes)
{
    nt_fsn_write_head(output->buffer, fsn_layout(output), output->options.images, notes,
                      nt_slice_of_text(output->device));
}

static void write_fsn(SimOutput *output, const NtRecord *record, const NtSerial *printed)
{
    guint8 image[NT_FSN_IMAGE_BYTES];
    NtRecord pictured = *record;
    if (output->options.images) {
        sim_draw_serial(printed, image);
        pictured.image = nt_slice(image, sizeof image);
        pictured.image_format = NT_IMAGE_FSN;
    }
    nt_fsn_write_record(output->buffer, fsn_layout(output), output->options.images, &pictured);
    output->notes++;
}

static inline void write_field(SimOutput *output, const char *name, NtSlice value, gboolean number)
{
    GString *out = output->buffer;
    if (output->options.format == SIM_FORMAT_CSV) {
        nt_put_slice(out, value);
        nt_put_byte(out, ',');
    } else if (value.len) {
        nt_put_byte(out, '"');
        nt_put_slice(out, nt_slice_of_text(name));
        nt_put(out, "\":\"", number ? 2 : 3);
        nt_put_slice(out, value);
        nt_put_slice(out, number ? nt_slice(",", 1) : nt_slice("\",", 2));
    }
}

/* With NULL `record`, it writes each field's name as its value: the CSV header. */
static void write_line(SimOutput *output, const NtRecord *record)
{
    static const char *const names[] = {"serial", "time", "event", "verdict", "outcome"};
    const char *values[G_N_ELEMENTS(names)];
    char serial[NT_SERIAL_TEXT_BYTES];
    memcpy(values, names, sizeof values);
    if (record) {
        nt_serial_format(&record->serial, serial);
        if (record->time_ms != output->time_ms)
            nt_time_format(output->time_ms = record->time_ms, record->offset_minutes,
                           output->time_text);
        values[0] = serial;
        values[1] = output->time_text;
        values[2] = nt_event_names[record->event];
        values[3] = nt_verdict_names[record->verdict];
        values[4] = nt_outcome_names[record->outcome];
    }
    gboolean json = output->options.format == SIM_FORMAT_JSON;
    nt_put(output->buffer, "{", json);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        write_field(output, names[i], nt_slice_of_text(values[i]), FALSE);
    for (int i = 0; i < NT_TEXTS; i++)
        if (i != NT_TEXT_ID)
            write_field(output, nt_text_names[i],
                        record ? record->text[i] : nt_slice_of_text(nt_text_names[i]),
                        i == NT_TEXT_VALUE || i == NT_TEXT_AMOUNT);
    output->buffer->len--; /* the last comma */
    nt_put_slice(output->buffer, nt_slice_of_text(json ? "}\n" : "\n"));
}

static void check(SimOutput *output, gboolean succeeded)
{
    if (!succeeded && !output->write_errno)
        output->write_errno = errno ? errno : EIO;
}

static void flush(SimOutput *output)
{
    GString *buffer = output->buffer;
    check(output, fwrite(buffer->str, 1, buffer->len, output->file) == buffer->len);
    g_string_truncate(buffer, 0);
}

SimOutput *sim_output_open(const char *path, const SimOutputOptions *options, GError **error)
{
    FILE *file = path ? fopen(path, "wb") : stdout;
    if (!file) {
        g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    SimOutput *output = g_new(SimOutput, 1);
    *output = (SimOutput){.options = *options,
                          .name = g_strdup(path ? path : "standard output"),
                          .device = g_strdup(options->device),
                          .file = file,
                          .buffer = g_string_new(NULL)};
    if (options->format == SIM_FORMAT_CSV)
        write_line(output, NULL);
    else if (options->format != SIM_FORMAT_JSON)
        write_fsn_head(output, options->notes);
    return output;
}

gboolean sim_output_add(SimOutput *output, const NtRecord *record, const NtSerial *printed)
{
    if (output->options.format < SIM_FORMAT_FSN)
        write_line(output, record);
    else if (record->event != NT_EVENT_STATUS)
        write_fsn(output, record, printed);
    if (output->buffer->len >= FLUSH_BYTES)
        flush(output);
    return !output->write_errno;
}

gboolean sim_output_close(SimOutput *output, GError **error)
{
    flush(output);
    if (output->options.format >= SIM_FORMAT_FSN && output->notes != output->options.notes) {
        check(output, fseeko(output->file, 0, SEEK_SET) == 0);
        write_fsn_head(output, output->notes);
        if (!output->write_errno)
            flush(output);
    }
    check(output, (output->file == stdout ? fflush(stdout) : fclose(output->file)) == 0);
    gboolean ok = !output->write_errno || nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s",
                                                  output->name, g_strerror(output->write_errno));
    g_string_free(output->buffer, TRUE);
    g_free(output->name);
    g_free(output->device);
    g_free(output);
    return ok;
}
