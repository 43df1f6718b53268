#include "tools/simulator/simulation.h"

#include "lib/base/error.h"
#include "lib/base/progress.h"

#include <errno.h>

typedef struct {
    guint64 notes;
    GPtrArray *outputs;
    GString *examples;
    NtProgress *progress;
    gboolean failed;
} Writing;

static void on_record(const NtRecord *record, guint device, const NtSerial *printed,
                      gpointer user_data)
{
    Writing *writing = user_data;
    SimOutput *output = writing->outputs->pdata[device % writing->outputs->len];
    writing->failed |= !sim_output_add(output, record, printed);
}

static void on_example(SimExample kind, const NtSerial *printed, const NtSerial *read_as,
                       gpointer user_data)
{
    static const char *const kinds[] = {"paid-out", "misread", "partly-read", "cloned"};
    GString *out = ((Writing *)user_data)->examples;
    char text[NT_SERIAL_TEXT_BYTES];
    nt_serial_format(printed, text);
    g_string_append_printf(out, "{\"kind\":\"%s\",\"serial\":\"%s\"", kinds[kind], text);
    if (!nt_serial_equal(printed, read_as)) {
        nt_serial_format(read_as, text);
        g_string_append_printf(out, ",\"read_as\":\"%s\"", text);
    }
    g_string_append(out, "}\n");
}

static gboolean should_stop(guint64 notes_done, gpointer user_data)
{
    Writing *writing = user_data;
    nt_progress_update(writing->progress, notes_done, writing->notes);
    return writing->failed;
}

static gboolean open_outputs(const Simulation *simulation, GPtrArray *outputs, GError **error)
{
    static const char *const extensions[] = {"csv", "jsonl", "fsn", "fsn"};
    if (simulation->parts && g_mkdir_with_parents(simulation->output, 0777) != 0)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s", simulation->output,
                       g_strerror(errno));
    for (guint part = 0; part < MAX(simulation->parts, 1); part++) {
        char device[SIM_DEVICE_NAME_BYTES];
        sim_device_name(part, device);
        SimOutputOptions options = {simulation->format, simulation->images, device,
                                    simulation->plan.notes};
        g_autofree char *path = simulation->parts
                                    ? g_strdup_printf("%s/part-%03u.%s", simulation->output,
                                                      part + 1, extensions[simulation->format])
                                    : g_strdup(simulation->output);
        SimOutput *output = sim_output_open(path, &options, error);
        if (!output)
            return FALSE;
        g_ptr_array_add(outputs, output);
    }
    return TRUE;
}

gboolean sim_write(const Simulation *simulation, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_autoptr(GString) examples = g_string_new(NULL);
    g_autoptr(NtProgress) progress = nt_progress_new("simulating");
    Writing writing = {simulation->plan.notes, outputs, examples, progress, FALSE};
    gboolean ok = open_outputs(simulation, outputs, error);
    if (ok)
        sim_traffic_run(&simulation->plan,
                        &(SimHandlers){on_record, on_example, should_stop, &writing});
    for (guint i = 0; i < outputs->len; i++)
        ok &= sim_output_close(outputs->pdata[i], ok ? error : NULL);
    return ok &&
           (!simulation->examples ||
            g_file_set_contents_full(simulation->examples, examples->str, (gssize)examples->len,
                                     G_FILE_SET_CONTENTS_NONE, 0666, error));
}
