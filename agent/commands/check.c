#include "agent/commands/check.h"

#include "agent/commands/commands.h"
#include "agent/forward/wire.h"
#include "agent/redact.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/service/files.h"

#include <unistd.h>

enum {
    ANSWER_SECONDS = 15
};

static void keep_outside_inboxes(const NtAgentSettings *settings, const char *key, const char *path)
{
    for (guint i = 0; path && i < settings->inboxes->len; i++)
        if (nt_path_is_within(path, ((const NtInboxSettings *)settings->inboxes->pdata[i])->path))
            nt_config_reject(settings->config, key, "%s must not lie in the inbox", path);
}

gboolean nt_agent_check_layout(const NtAgentSettings *settings, GError **error)
{
    keep_outside_inboxes(settings, "spool", settings->spool);
    keep_outside_inboxes(settings, "metrics_file", settings->metrics_file);
    keep_outside_inboxes(settings, "key_file", settings->key_file);
    for (guint i = 0; i < settings->inboxes->len; i++)
        keep_outside_inboxes(settings, "reasons",
                             ((const NtInboxSettings *)settings->inboxes->pdata[i])->reasons);
    return nt_config_finish(settings->config, error);
}

static void check_inboxes(const NtAgentSettings *settings)
{
    GError *fault = NULL;
    for (guint i = 0, listed = 0; i < settings->inboxes->len; i++) {
        const NtInboxSettings *inbox = settings->inboxes->pdata[i];
        g_autofree char *key =
            inbox->listed ? g_strdup_printf("inboxes.[%u].path", listed++) : g_strdup("inbox");
        /* A share may be mounted later, and the other inboxes must not wait for it. */
        if (!inbox->listed)
            nt_folder_check_or_makeable(inbox->path, &fault);
        else if (g_file_test(inbox->path, G_FILE_TEST_EXISTS))
            nt_folder_check(inbox->path, inbox->reasons ? R_OK : R_OK | W_OK, &fault);
        else
            g_warning("%s: %s is not there", key, inbox->path);
        nt_config_reject_error(settings->config, key, &fault);
        if (inbox->reasons)
            nt_folder_check_or_makeable(inbox->reasons, &fault);
        nt_config_reject_error(settings->config, "reasons", &fault);
    }
}

gboolean nt_agent_check_files(const NtAgentSettings *settings, NtSigningKey *key, GError **error)
{
    NtConfig *config = settings->config;
    GError *fault = NULL;
    nt_signing_key_load(key, settings->key_file, &fault);
    nt_config_reject_error(config, "key_file", &fault);
    if (settings->ca_file)
        nt_authorities_check(settings->ca_file, &fault);
    nt_config_reject_error(config, "ca_file", &fault);
    if (nt_folder_check_parent(settings->spool, &fault))
        nt_file_check_if_there(settings->spool, &fault);
    nt_config_reject_error(config, "spool", &fault);
    if (settings->socket && nt_socket_check(settings->socket, NULL, &fault))
        nt_folder_check_parent(settings->socket, &fault);
    nt_config_reject_error(config, "socket", &fault);
    if (settings->socket)
        nt_socket_check(settings->socket, settings->socket_group, &fault);
    nt_config_reject_error(config, "socket_group", &fault);
    check_inboxes(settings);
    return nt_agent_check_layout(settings, error);
}

static const char *failed_step(const NtReply *reply, const GError *cause)
{
    if (reply->error)
        return "no connection";
    if (cause->code == NT_ERROR_DENIED)
        return "the sink refuses this agent";
    return nt_reply_check(reply, NULL) ? "not the configured sink" : "the sink is not answering";
}

/* A report without a heartbeat, about a stream that does not exist, stores nothing. */
static gboolean try_url(const NtAgentSettings *settings, const NtSigningKey *key, guint url,
                        GError **error)
{
    g_autoptr(NtHttp) http =
        nt_http_new(&(NtHttpOptions){.ca_file = settings->ca_file,
                                     .stall_seconds = settings->stall_seconds,
                                     .reply_bytes_max = NT_ENVELOPE_BYTES_MAX});
    NtWire wire = {settings, key, http};
    NtStreamId stream;
    nt_random_bytes(&stream, sizeof stream);
    g_autoptr(NtReport) report = nt_report_new();
    NtDigest digest = nt_wire_post_report(&wire, url, &stream, report, NULL);

    g_autoptr(NtReply) reply = nt_http_wait(http, 1000 * ANSWER_SECONDS);
    if (!reply)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "no answer within %d seconds", ANSWER_SECONDS);
    g_autoptr(NtReceipt) receipt = nt_wire_receipt(&wire, reply, &digest, error);
    if (!receipt)
        g_prefix_error(error, "%s: ", failed_step(reply, *error));
    return receipt != NULL;
}

int nt_agent_check(const char *config_path, gboolean with_connection)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NtAgentSettings) settings = nt_command_load(config_path, &error);
    NtSigningKey key;
    if (!settings || !nt_agent_check_files(settings, &key, &error))
        return nt_command_fail(error);
    g_print("%s is good\n", config_path);

    int status = NT_EXIT_DONE;
    for (guint url = 0; with_connection && settings->urls[url]; url++) {
        g_autoptr(GError) cause = NULL;
        if (try_url(settings, &key, url, &cause)) {
            g_print("%s accepts agent \"%s\", and signs with sink_public_key\n",
                    settings->urls[url], settings->name);
        } else {
            g_prefix_error(&cause, "%s: ", settings->urls[url]);
            status = nt_command_fail(cause);
        }
    }
    return status;
}
