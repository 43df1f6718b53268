#include "tools/cli/fsn_output.h"

#include "lib/base/error.h"
#include "lib/read/fsn.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

struct NtFsnOutput {
    const char *path;
    char *draft_path; /* NULL once there is no such file */
    FILE *draft;
};

static gboolean fail_to_write(const NtFsnOutput *output, GError **error)
{
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s", output->path, g_strerror(errno));
}

static gboolean write_head(NtFsnOutput *output, guint32 count, GError **error)
{
    g_autoptr(GString) head = g_string_new(NULL);
    nt_fsn_write_head(head, NT_FSN_2013, TRUE, count, nt_slice(NULL, 0));
    return (output->draft && fseek(output->draft, 0, SEEK_SET) == 0 &&
            fwrite(head->str, head->len, 1, output->draft) == 1) ||
           fail_to_write(output, error);
}

NtFsnOutput *nt_fsn_output_open(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "%s: --output needs a plain file", path);
        return NULL;
    }
    g_autoptr(NtFsnOutput) output = g_new0(NtFsnOutput, 1);
    output->path = path;
    output->draft_path = g_strconcat(path, ".XXXXXX.tmp", NULL);
    int fd = g_mkstemp_full(output->draft_path, O_WRONLY, 0666);
    output->draft = fd < 0 ? NULL : fdopen(fd, "wb");
    return write_head(output, 0, error) ? g_steal_pointer(&output) : NULL;
}

void nt_fsn_output_free(NtFsnOutput *output)
{
    g_clear_pointer(&output->draft, fclose);
    if (output->draft_path)
        g_unlink(output->draft_path);
    g_free(output->draft_path);
    g_free(output);
}

gboolean nt_fsn_output_add(NtFsnOutput *output, const NtReply *page, GError **error)
{
    g_autoptr(json_t) summary = nt_reply_summary(page);
    const json_t *left_out = json_object_get(summary, "fsn_left_out");
    for (gsize i = 0; i < json_array_size(left_out); i++)
        g_printerr("left out: %s\n", json_string_value(json_array_get(left_out, i)));
    NtCursor records = nt_cursor(nt_slice_of_buffer(page->body));
    nt_take(&records, nt_fsn_shapes[NT_FSN_2013].head_bytes);
    if (records.failed)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink's answer is not an FSN file");
    return fwrite(records.at, 1, records.left, output->draft) == records.left ||
           fail_to_write(output, error);
}

gboolean nt_fsn_output_finish(NtFsnOutput *output, const json_t *total, GError **error)
{
    guint32 written = (guint32)nt_json_int(total, "fsn_written");
    if (!write_head(output, written, error))
        return FALSE;
    if (fclose(g_steal_pointer(&output->draft)) != 0 ||
        g_rename(output->draft_path, output->path) != 0)
        return fail_to_write(output, error);
    g_clear_pointer(&output->draft_path, g_free);
    g_printerr("%s: %u of %ld records written\n", output->path, written,
               (long)nt_json_int(total, "rows"));
    for (guint loss = 0; loss < NT_FSN_LOSSES; loss++)
        if (nt_json_int(total, nt_fsn_loss_names[loss][0]))
            g_printerr("%8ld %s\n", (long)nt_json_int(total, nt_fsn_loss_names[loss][0]),
                       nt_fsn_loss_names[loss][1]);
    return TRUE;
}
