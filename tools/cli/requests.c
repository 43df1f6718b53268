#include "tools/cli/requests.h"

#include "tools/cli/listing.h"

gboolean nt_requests_wait(NtClient *client, guint most, json_t *total, GError **error)
{
    while (nt_http_running(client->http) > most) {
        g_autoptr(NtReply) reply = nt_client_wait(client, error);
        if (!reply)
            return FALSE;
        if (total)
            nt_summary_add(total, reply);
    }
    return TRUE;
}
