#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/base/seal.h"
#include "tools/cli/commands/commands.h"

#include <errno.h>

static json_t *load_manifest(const char *path, GError **error)
{
    g_autoptr(FILE) file = nt_open_input(path, error);
    if (!file)
        return NULL;
    g_autoptr(json_t) manifest = json_loadf(file, JSON_REJECT_DUPLICATES, NULL);
    if (!nt_json_text(manifest, "kind") || !nt_json_text(manifest, "result_sha256"))
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "%s: it is not a manifest", path);
    else if (!nt_json_seal_holds(manifest))
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID,
                    "%s: it has been changed since it was sealed", path);
    else
        return g_steal_pointer(&manifest);
    return NULL;
}

static gboolean check_key(NtRun *run, const json_t *manifest, GError **error)
{
    const char *given = nt_run_option(run, "key"), *used = nt_json_text(manifest, "key");
    g_autoptr(json_t) sink = NULL;
    if (!given) {
        g_autoptr(NtReply) reply = nt_client_call(run->client, "/v1/key", NULL, NULL, error);
        sink = reply ? nt_json_parse(nt_slice_of_buffer(reply->body), error) : NULL;
        if (!sink)
            return FALSE;
    }
    const char *trusted = given ? given : nt_json_text(sink, "key");
    return (trusted && g_ascii_strcasecmp(trusted, used) == 0) ||
           nt_fail(error, NT_ERROR_INVALID, "%s: it was sealed with the key %s, which is not %s",
                   run->arguments[0], used, given ? "the one given" : "this sink's");
}

/* `what` is the option, and the start of the hash's name. */
static gboolean check_file(NtRun *run, const json_t *manifest, const char *what, GError **error)
{
    g_autofree char *name = g_strconcat(what, "_sha256", NULL);
    const char *path = nt_run_option(run, what), *sealed = nt_json_text(manifest, name);
    if (!path) {
        if (sealed)
            g_printerr("The %s was not checked: name it with --%s FILE.\n", what, what);
        return TRUE;
    }
    if (!sealed)
        return nt_fail(error, NT_ERROR_INVALID, "%s: it names no %s", run->arguments[0], what);
    g_autoptr(FILE) file = nt_open_input(path, error);
    if (!file)
        return FALSE;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 buffer[64 * 1024];
    while (!feof(file) && !ferror(file))
        g_checksum_update(sum, buffer, (gssize)fread(buffer, 1, sizeof buffer, file));
    if (ferror(file))
        return nt_fail(error, NT_ERROR_INVALID, "%s: %s", path, g_strerror(errno));
    return g_str_equal(g_checksum_get_string(sum), sealed) ||
           nt_fail(error, NT_ERROR_INVALID, "%s: it is not the %s that the manifest names", path,
                   what);
}

static gboolean verify(NtRun *run, GError **error)
{
    g_autoptr(json_t) manifest = load_manifest(run->arguments[0], error);
    if (!manifest || !check_key(run, manifest, error) ||
        !check_file(run, manifest, "result", error) || !check_file(run, manifest, "list", error))
        return FALSE;
    g_print("The %s manifest is genuine, sealed with the key %s.\n", nt_json_text(manifest, "kind"),
            nt_json_text(manifest, "key"));
    return TRUE;
}

const NtCommand nt_command_manifest_verify = {
    .name = "manifest verify",
    .arguments = "MANIFEST",
    .summary = "Check a signed manifest, and the files that it names",
    .details = "With --key it needs no sink and no login, and -c /dev/null will do.",
    .run = verify,
    .options = {{"result", "FILE", "Check that this is the result"},
                {"list", "FILE", "Check that this is the list that was looked up"},
                {"key", "HEX", "The sink's public key (asked of the sink)"}},
    .without_login = TRUE,
};
