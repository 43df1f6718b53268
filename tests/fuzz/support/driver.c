/* libFuzzer's entry points. tools/fuzz names the folders in the environment. */
#include "fuzz.h"

static void ignore(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                   const char *message G_GNUC_UNUSED, gpointer user_data G_GNUC_UNUSED)
{
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    g_log_set_handler(NULL, G_LOG_LEVEL_MESSAGE, ignore, NULL);
    if (g_getenv("NOTETRAIL_FUZZ_CORPUS"))
        fuzz_make_seeds();
    return 0;
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    fuzz_one(nt_slice(data, size));
    return 0;
}

void fuzz_seed(guint8 mode, NtSlice input)
{
    static guint seeds;
    g_autofree char *path =
        g_strdup_printf("%s/seed-%u", g_getenv("NOTETRAIL_FUZZ_CORPUS"), seeds++);
    g_autoptr(GString) seed = g_string_new(NULL);
    nt_put_byte(seed, mode);
    nt_put_slice(seed, input);
    g_assert_true(g_file_set_contents_full(path, seed->str, (gssize)seed->len,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

guint8 fuzz_take_mode(NtSlice *input)
{
    if (input->len == 0)
        return 0;
    input->len--;
    return *input->data++;
}

GPtrArray *fuzz_samples(void)
{
    static GPtrArray *samples;
    if (samples)
        return samples;
    samples = g_ptr_array_new();
    const char *path = g_getenv("NOTETRAIL_FUZZ_SAMPLES");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        char *content;
        gsize len;
        g_assert_true(g_file_get_contents(file, &content, &len, NULL));
        g_ptr_array_add(samples, g_bytes_new_take(content, len));
    }
    return samples;
}
