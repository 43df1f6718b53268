/* Devices whose blocks wait, because their agent is not enrolled for them. */
#include "lib/base/error.h"
#include "sink/access/agents.h"
#include "sink/access/aliases.h"
#include "sink/access/members.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"
#include "sink/intake/replay.h"

/* An array of {device, agent, time, blocks, events}, one for each pair of device and agent. */
static json_t *list_waiting(NtSink *sink, GError **error)
{
    g_autoptr(json_t) events = nt_registry_list(sink->tables->store, NT_KIND_SET_ASIDE, error);
    g_autoptr(json_t) by_pair = json_object();
    json_t *pairs = events ? json_array() : NULL;
    for (gsize i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i), *devices = json_object_get(event, "devices");
        const char *agent = nt_json_text(event, "agent");
        for (gsize j = 0; j < json_array_size(devices); j++) {
            const char *device = json_string_value(json_array_get(devices, j));
            g_autofree char *key = g_strjoin(" ", agent, device, NULL);
            json_t *pair = json_object_get(by_pair, key);
            if (!pair) {
                pair = json_pack("{ss ss s[]}", "device", device, "agent", agent, "events");
                json_object_set(by_pair, key, pair);
                json_array_append_new(pairs, pair);
            }
            json_array_append(json_object_get(pair, "events"), event);
            gint64 blocks = nt_json_int(pair, "blocks");
            if (!blocks || nt_json_int(event, "time") < nt_json_int(pair, "time"))
                json_object_set(pair, "time", json_object_get(event, "time"));
            json_object_set_new(pair, "blocks", json_integer(blocks + 1));
        }
    }
    return pairs;
}

static gboolean answer_pending(NtCall *call, GError **error)
{
    static const char *const columns[] = {"device", "agent", "blocks", "time", NULL};
    g_autoptr(json_t) pairs = list_waiting(call->sink, error), pending = json_array();
    for (gsize i = 0; i < json_array_size(pairs); i++) {
        json_t *pair = json_array_get(pairs, i);
        g_autoptr(json_t) agent = NULL;
        if (!nt_directory_get(call->sink->directory, NT_KIND_AGENT, nt_json_text(pair, "agent"),
                              &agent, error))
            return FALSE;
        if (!nt_agent_may_report(agent, nt_slice_of_text(nt_json_text(pair, "device"))))
            json_array_append(pending, pair);
    }
    return pairs && nt_call_answer_entries(call, columns, pending, error);
}

static gboolean allow_device(json_t *agent, gpointer wanted, GError **error)
{
    if (json_object_size(agent) == 0 || nt_json_true(agent, "revoked"))
        return nt_fail(error, NT_ERROR_NOT_FOUND, "agent \"%.64s\" is not enrolled, or is revoked",
                       nt_json_text(wanted, "name"));
    return nt_enrol_agent(agent, wanted, error);
}

static gboolean answer_approve(NtCall *call, GError **error)
{
    const char *device = nt_call_required(call, "device", error);
    const char *agent = nt_call_text(call, "agent");
    g_autoptr(json_t) pairs = device ? list_waiting(call->sink, error) : NULL;
    if (!pairs)
        return FALSE;
    const json_t *waiting = NULL;
    for (gsize i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        if (!g_str_equal(device, nt_json_text(pair, "device")) ||
            (agent && !g_str_equal(agent, nt_json_text(pair, "agent"))))
            continue;
        if (waiting)
            return nt_fail(error, NT_ERROR_CONFLICT, "both %s and %s report it; name the agent",
                           nt_json_text(waiting, "agent"), nt_json_text(pair, "agent"));
        waiting = pair;
    }
    if (!agent && !(agent = nt_json_text(waiting, "agent")))
        return nt_fail(error, NT_ERROR_NOT_FOUND,
                       "device \"%.100s\" is not waiting; name the agent to approve it in advance",
                       device);

    nt_call_note(call, "agent", json_string(agent));
    NtDirectory *directory = call->sink->directory;
    g_autoptr(json_t) allowed = json_pack("{ss s{sb}}", "name", agent, "devices", device, TRUE);
    g_autoptr(json_t) listed = json_pack("{ss}", "name", device);
    if (!nt_call_atlas(call, error))
        return FALSE;
    nt_agent_add_aliases(allowed, agent, call->atlas);
    gint64 stored = 0;
    if (!nt_directory_edit(directory, NT_KIND_AGENT, agent, allow_device, allowed, error) ||
        !nt_directory_edit(directory, NT_KIND_DEVICE, device, nt_enrol_device, listed, error) ||
        !nt_atlas_cache_outdate(call->sink->atlas, error) ||
        !nt_replay(call->sink, json_object_get(waiting, "events"), &stored, error))
        return FALSE;
    gint64 left = nt_json_int(waiting, "blocks") - stored;
    nt_call_summarise(call, "stored", stored);
    nt_call_summarise(call, "left", left);
    return nt_call_say(call, "Approved %s for %s: %ld blocks stored, %ld still set aside.", device,
                       agent, (long)stored, (long)left);
}

const NtRoute nt_approval_routes[] = {
    {"GET", "/v1/devices/pending", NT_ROLE_ADMINISTRATOR, answer_pending, "format", 0},
    {"POST", "/v1/devices/approve", NT_ROLE_ADMINISTRATOR, answer_approve, "device agent", 0},
    {0},
};
