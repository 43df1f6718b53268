#include "lib/base/error.h"
#include "tools/cli/commands/commands.h"

static gboolean save_image(NtRun *run, GError **error)
{
    g_autofree char *path = g_strdup(nt_run_option(run, "output"));
    if (!path)
        return nt_fail(error, NT_ERROR_INVALID, "name the file to write: --output FILE");
    json_object_del(run->options, "output");
    g_autofree char *typed = g_strjoinv(" ", run->arguments);
    json_object_set_new(run->options, "serial", nt_json_string(typed));

    g_autoptr(GError) fault = NULL;
    g_autoptr(NtReply) reply = nt_client_call(run->client, "/v1/image", run->options, NULL, &fault);
    if (g_error_matches(fault, NT_ERROR, NT_ERROR_NOT_FOUND)) {
        g_printerr("%s\n", fault->message);
        run->status = NT_EXIT_NOTHING_FOUND;
        return TRUE;
    }
    if (!reply)
        return nt_pass_on(TRUE, g_steal_pointer(&fault), error);
    if (!g_file_set_contents(path, reply->body->str, (gssize)reply->body->len, error))
        return FALSE;
    g_printerr("%s: %s\n", path, (char *)g_hash_table_lookup(reply->headers, "content-type"));
    return TRUE;
}

const NtCommand nt_command_image = {
    .name = "image",
    .arguments = "SERIAL...",
    .summary = "Save the picture that a device took of a serial",
    .details = "It takes the first sighting that has one, in the order of \"trace\".",
    .run = save_image,
    .options = {{"time", "TIME", "The sighting's time, or its date"},
                {"device", "NAME", "The sighting's device"},
                {"nth", "N", "Where several fit, this one of them"},
                {"output", "FILE", "Where to write it"}},
};
