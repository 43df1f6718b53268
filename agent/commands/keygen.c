#include "agent/commands/commands.h"
#include "lib/base/error.h"

int nt_agent_keygen(const char *config_path, char **argv)
{
    const NtCommandLine line = {
        "keygen", "Makes the key file, unless it exists, and prints the public key to enrol.",
        NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(NtAgentSettings) settings = nt_command_begin(&line, config_path, argv, &error);
    if (!settings)
        return nt_command_fail(error);

    NtSigningKey key;
    if (g_file_test(settings->key_file, G_FILE_TEST_EXISTS)) {
        if (!nt_signing_key_load(&key, settings->key_file, &error))
            return nt_command_fail(error);
        g_printerr("%s exists and is kept\n", settings->key_file);
    } else {
        nt_signing_key_generate(&key);
        if (!nt_signing_key_save(&key, settings->key_file, &error))
            return nt_command_fail(error);
    }
    g_autofree char *hex = nt_hex(&key.public_key, sizeof key.public_key);
    g_print("%s\n", hex);
    return NT_EXIT_DONE;
}
