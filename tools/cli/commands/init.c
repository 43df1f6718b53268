#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/note/timestamp.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/handout.h"

#include <errno.h>
#include <glib/gstdio.h>

#define FIRST_USER "admin"
#define FIRST_AGENT "local"

/* Offsets from the sink's HTTP port. tools/cluster uses the others up to the last. */
enum {
    PORT_THRIFT = 1,
    PORT_NGINX = 2,
    PORT_HBASE = 4,
    PORT_LAST = 29,
};

typedef struct {
    const char *folder;
    guint port;
    gboolean on_hbase;
    const char *row_key;
    char *zone;
    NtSigningKey sink_key, agent_key;
    char *token;
} Site;

static void site_clear(Site *site)
{
    g_free(site->zone);
    g_free(site->token);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, site_clear)

static const char *choose(const NtRun *run, const char *option, const char *usual,
                          const char *other, GError **error)
{
    const char *given = nt_run_option(run, option);
    if (!given || g_ascii_strcasecmp(given, usual) == 0)
        return usual;
    if (g_ascii_strcasecmp(given, other) == 0)
        return other;
    g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "--%s \"%s\": expected %s or %s", option, given,
                usual, other);
    return NULL;
}

static gboolean read_options(const NtRun *run, Site *site, GError **error)
{
    guint64 port = 8470;
    const char *port_text = nt_run_option(run, "port");
    if (port_text &&
        !g_ascii_string_to_unsigned(port_text, 10, 1, G_MAXUINT16 - PORT_LAST, &port, NULL))
        return nt_fail(error, NT_ERROR_INVALID, "--port \"%s\": expected a number from 1 to %d",
                       port_text, G_MAXUINT16 - PORT_LAST);
    site->port = (guint)port;

    const char *store = choose(run, "store", "embedded", "hbase", error);
    if (!store || !(site->row_key = choose(run, "row-key", "salted", "reversed", error)))
        return FALSE;
    site->on_hbase = g_str_equal(store, "hbase");

    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    const char *name = nt_run_option(run, "time-zone");
    g_autoptr(GTimeZone) zone =
        nt_time_zone_load(name ? name : g_time_zone_get_identifier(local), error);
    site->zone = zone ? g_strescape(g_time_zone_get_identifier(zone), NULL) : NULL;
    return zone != NULL;
}

static char *sink_conf(const Site *site)
{
    g_autofree char *digest = nt_token_digest(site->token);
    g_autofree char *agent_key = nt_hex(&site->agent_key.public_key, sizeof(NtPublicKey));
    GString *text = g_string_new("# etc/sink.conf in the source explains every key.\n");
    g_string_append_printf(text, "http: {\n    address = \"127.0.0.1\";\n    port = %u;\n};\n",
                           site->port);
    if (site->on_hbase)
        g_string_append_printf(text, "flume: {\n    address = \"127.0.0.1\";\n    port = %u;\n};\n",
                               site->port + PORT_THRIFT);
    g_string_append_printf(text, "store: {\n    kind = \"%s\";\n    row_key = \"%s\";\n",
                           site->on_hbase ? "hbase" : "embedded", site->row_key);
    if (site->on_hbase)
        g_string_append_printf(text,
                               "    hbase: {\n        host = \"127.0.0.1\";\n        port = %u;\n"
                               "        framed = true;\n        compact = true;\n    };\n",
                               site->port + PORT_HBASE);
    else
        g_string_append(text, "    path = \"store\";\n");
    g_string_append_printf(text,
                           "};\nkey_file = \"sink.key\";\ntime_zone = \"%s\";\n"
                           "first: {\n    administrator = \"" FIRST_USER "\";\n"
                           "    token_digest = \"%s\";\n    agent = \"" FIRST_AGENT "\";\n"
                           "    agent_key = \"%s\";\n};\n",
                           site->zone, digest, agent_key);
    return g_string_free(text, FALSE);
}

static char *client_conf(const Site *site)
{
    return g_strdup_printf("# etc/client.conf in the source explains every key.\n"
                           "url = \"http://127.0.0.1:%u\";\ntoken_file = \"client.token\";\n"
                           "time_zone = \"%s\";\ndevice = \"" FIRST_AGENT "\";\n",
                           site->port, site->zone);
}

static char *agent_conf(const Site *site)
{
    g_autofree char *sink_key = nt_hex(&site->sink_key.public_key, sizeof(NtPublicKey));
    g_autofree char *url =
        g_strdup_printf("http://127.0.0.1:%u", site->port + (site->on_hbase ? PORT_NGINX : 0));
    return nt_agent_conf(FIRST_AGENT, &(NtAgentSetup){url, sink_key, site->zone, NULL});
}

/* sink.conf comes last, so a folder that has it is whole. */
enum {
    SINK_KEY,
    AGENT_KEY,
    TOKEN,
    AGENT_CONF,
    CLIENT_CONF,
    SINK_CONF,
    FILES
};
static const char *const file_names[FILES] = {"sink.key",   "agent.key",   "client.token",
                                              "agent.conf", "client.conf", "sink.conf"};

static gboolean write_site(const Site *site, GError **error)
{
    g_auto(GStrv) paths = g_new0(char *, FILES + 1);
    for (guint i = FILES; i-- > 0;)
        paths[i] = g_build_filename(site->folder, file_names[i], NULL);
    for (guint i = FILES; i-- > 0;)
        if (g_file_test(paths[i], G_FILE_TEST_EXISTS))
            return nt_fail(error, NT_ERROR_CONFLICT, "%s exists already; nothing was changed",
                           paths[i]);
    g_autofree char *inbox = g_build_filename(site->folder, "inbox", NULL);
    if (g_mkdir_with_parents(inbox, 0700) != 0)
        return nt_fail(error, NT_ERROR_INVALID, "%s: %s", inbox, g_strerror(errno));

    g_autofree char *agent = agent_conf(site), *client = client_conf(site), *sink = sink_conf(site);
    return nt_signing_key_save(&site->sink_key, paths[SINK_KEY], error) &&
           nt_signing_key_save(&site->agent_key, paths[AGENT_KEY], error) &&
           nt_secret_save(paths[TOKEN], site->token, error) &&
           g_file_set_contents(paths[AGENT_CONF], agent, -1, error) &&
           g_file_set_contents(paths[CLIENT_CONF], client, -1, error) &&
           g_file_set_contents(paths[SINK_CONF], sink, -1, error);
}

static gboolean init(NtRun *run, GError **error)
{
    g_auto(Site) site = {.folder = run->arguments[0], .token = nt_token_generate()};
    nt_signing_key_generate(&site.sink_key);
    nt_signing_key_generate(&site.agent_key);
    if (!read_options(run, &site, error) || !write_site(&site, error))
        return FALSE;

    g_printerr("Set up %s, with time zone %s. Start it with:\n", site.folder, site.zone);
    if (site.on_hbase)
        g_printerr("  tools/cluster start %s\n", site.folder);
    g_printerr("  notetrail-sink -c %s/sink.conf\n  notetrail-agent -c %s/agent.conf run\n",
               site.folder, site.folder);
    return TRUE;
}

const NtCommand nt_command_init = {
    .name = "init",
    .arguments = "DIR",
    .summary = "Set up a sink, an administrator and a local agent in a folder",
    .details = "It writes sink.conf, client.conf and agent.conf, with their keys. The agent may\n"
               "report for any device, and watches DIR/inbox.",
    .run = init,
    .options = {{"port", "N", "The sink's HTTP port (8470); the others lie in N+1..N+29"},
                {"store", "KIND", "embedded (the default), or hbase behind Flume"},
                {"row-key", "SCHEME", "salted (the default) or reversed"},
                {"time-zone", "ZONE",
                 "Of times with no offset, such as Asia/Shanghai (this "
                 "machine's)"}},
    .offline = TRUE,
};
