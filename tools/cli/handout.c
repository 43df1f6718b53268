#include "tools/cli/handout.h"

#include "lib/base/config.h"
#include "lib/base/crypto.h"
#include "lib/base/error.h"

#include <errno.h>

enum {
    PASSWORD_BYTES = 10
};

char *nt_agent_conf(const char *name, const NtAgentSetup *setup)
{
    g_autofree char *url = g_strescape(setup->url, NULL), *zone = g_strescape(setup->zone, NULL);
    return g_strdup_printf("# etc/agent.conf in the source explains every key.\n"
                           "name = \"%s\";\nkey_file = \"agent.key\";\n"
                           "sink_public_key = \"%s\";\nurls = [\"%s\"];\n%s"
                           "spool = \"spool.db\";\ninbox = \"inbox\";\ntime_zone = \"%s\";\n",
                           name, setup->sink_key, url,
                           setup->authority ? "ca_file = \"ca.pem\";\n" : "", zone);
}

static gboolean make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0700) == 0 ||
           nt_fail(error, NT_ERROR_INVALID, "%s: %s", path, g_strerror(errno));
}

static gboolean write_file(const char *path, const char *text, GError **error)
{
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
        error);
}

static gboolean write_conf(const char *folder, const char *name, const NtAgentSetup *setup,
                           GError **error)
{
    g_autofree char *path = g_build_filename(folder, "agent.conf", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(NtConfig) held = nt_config_load(path, error);
        if (held && g_strcmp0(nt_config_text(held, "name", NULL), name) != 0)
            return nt_fail(error, NT_ERROR_CONFLICT, "%s belongs to another agent", path);
        if (held && g_strcmp0(nt_config_text(held, "sink_public_key", NULL), setup->sink_key) != 0)
            return nt_fail(error, NT_ERROR_CONFLICT, "%s was made for another sink", path);
        if (held && (g_strcmp0(nt_config_texts(held, "urls")[0], setup->url) != 0 ||
                     g_strcmp0(nt_config_text(held, "time_zone", NULL), setup->zone) != 0))
            g_message("%s is kept, though it has another URL or time zone", path);
        return held != NULL;
    }
    g_autofree char *inbox = g_build_filename(folder, "inbox", NULL);
    g_autofree char *authority = g_build_filename(folder, "ca.pem", NULL);
    g_autofree char *text = nt_agent_conf(name, setup);
    return make_folder(inbox, error) &&
           (!setup->authority || write_file(authority, setup->authority, error)) &&
           write_file(path, text, error);
}

gboolean nt_hand_out_agent(const char *folder, const char *name, json_t *agent,
                           const NtAgentSetup *setup, gboolean make_key, GError **error)
{
    if (!write_conf(folder, name, setup, error))
        return FALSE;
    if (!make_key)
        return TRUE;
    g_autofree char *path = g_build_filename(folder, "agent.key", NULL);
    NtSigningKey key;
    nt_signing_key_generate(&key);
    if (g_file_test(path, G_FILE_TEST_EXISTS) ? !nt_signing_key_load(&key, path, error)
                                              : !nt_signing_key_save(&key, path, error))
        return FALSE;
    json_object_set_new(agent, "key", nt_json_hex(&key.public_key, sizeof key.public_key));
    return TRUE;
}

gboolean nt_hand_out_password(const char *folder, const char *name, json_t *user, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.password", folder, name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        guint8 bytes[PASSWORD_BYTES];
        nt_random_bytes(bytes, sizeof bytes);
        g_autofree char *made = nt_hex(bytes, sizeof bytes);
        if (!make_folder(folder, error) || !nt_secret_save(path, made, error))
            return FALSE;
    }
    g_autofree char *password = nt_secret_load(path, error);
    if (password)
        json_object_set_new(user, "first_password", nt_json_string(password));
    return password != NULL;
}
