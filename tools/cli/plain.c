#include "tools/cli/plain.h"

#include "tools/cli/listing.h"

static void take_argument(NtRun *run)
{
    if (run->command->parameter && run->arguments[0])
        json_object_set_new(run->options, run->command->parameter,
                            nt_json_string(run->arguments[0]));
}

gboolean nt_plain_list(NtRun *run, GError **error)
{
    take_argument(run);
    g_autoptr(json_t) summary = nt_listing_run(run, run->command->path, error);
    return summary != NULL;
}

gboolean nt_plain_post_body(NtRun *run, const json_t *body, GError **error)
{
    take_argument(run);
    g_autoptr(json_t) answer =
        nt_client_post(run->client, run->command->path, run->options, body, error);
    if (nt_json_text(answer, "message"))
        g_printerr("%s\n", nt_json_text(answer, "message"));
    return answer != NULL;
}

gboolean nt_plain_post(NtRun *run, GError **error)
{
    return nt_plain_post_body(run, NULL, error);
}
