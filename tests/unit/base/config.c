#include "lib/base/config.h"
#include "lib/base/crypto.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>

static char *folder, *path;

static void set_up(void)
{
    folder = fixture_folder_new();
    path = g_build_filename(folder, "test.conf", NULL);
}

static void tear_down(void)
{
    g_free(path);
    fixture_folder_free(folder);
}

TestSuite(config, .init = set_up, .fini = tear_down);

static gboolean read_port(const char *text, GError **error)
{
    cr_assert(g_file_set_contents(path, text, -1, NULL));
    g_autoptr(NtConfig) config = nt_config_load(path, error);
    return config && nt_config_int(config, "http.port", 80, 1, 65535) &&
           nt_config_finish(config, error);
}

Test(config, a_fault_names_the_file_the_line_and_the_key)
{
    assert_ok(read_port("http: { port = 1; };", &error));
    assert_fails_with(read_port("http: {\nprot = 1; };", &error),
                      "test.conf: line 2: unknown key \"http.prot\"");
    assert_fails_with(read_port("http: { port = \"1\"; };", &error), "line 1: http.port: expected");
    assert_fails_with(read_port("http: { port = 70000; };", &error), "from 1 to 65535");
    assert_fails_with(read_port("http = 1;", &error), "http: expected a group");
    assert_fails_with(read_port("\n\nhttp: {", &error), "test.conf: line 3");
}

Test(config, a_key_file_must_be_private)
{
    NtSigningKey saved, loaded;
    nt_signing_key_generate(&saved);
    assert_ok(nt_signing_key_save(&saved, path, &error));
    assert_ok(nt_signing_key_load(&loaded, path, &error));
    cr_assert_arr_eq(&saved, &loaded, sizeof saved);
    g_chmod(path, 0640);
    assert_fails_with(nt_signing_key_load(&loaded, path, &error), "chmod 600");
}
