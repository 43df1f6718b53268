#include "lib/base/error.h"
#include "sink/access/roster.h"
#include "sink/api/routes.h"

enum {
    ROSTER_BYTES_MAX = 32 * 1024 * 1024,
};

/* What an agent's configuration needs to know. */
static json_t *describe_sink(const NtSinkConfig *config)
{
    return json_pack("{so ss ss* si}", "public_key",
                     nt_json_hex(&config->key.public_key, sizeof(NtPublicKey)), "time_zone",
                     g_time_zone_get_identifier(config->zone), "devices_url", config->devices_url,
                     "devices_port", config->devices_port);
}

/* A large roster would not fit a cell of the log, so its names are cut short. */
static void note_changes(NtCall *call, json_t *changed)
{
    enum {
        NAMES_MAX = 200
    };
    const char *group;
    json_t *names;
    json_object_foreach (changed, group, names) {
        nt_call_summarise(call, group, (gint64)json_array_size(names));
        json_t *first = json_array();
        for (gsize i = 0; i < MIN(json_array_size(names), NAMES_MAX); i++)
            json_array_append(first, json_array_get(names, i));
        nt_call_note(call, group, first);
    }
}

static gboolean answer_enrolment(NtCall *call, GError **error)
{
    gboolean only_check = FALSE;
    call->body_is_secret = TRUE;
    g_autoptr(json_t) roster = nt_json_parse(nt_slice_of_buffer(call->body), error);
    if (!roster || !nt_call_flag(call, "check", &only_check, error))
        return FALSE;
    call->body_is_secret = json_object_size(json_object_get(roster, "users")) > 0;
    g_autoptr(json_t) outcome = nt_roster_enrol(call->sink, roster, only_check, error);
    if (!outcome)
        return FALSE;
    if (!only_check)
        note_changes(call, json_object_get(outcome, "changed"));
    json_object_set_new(outcome, "sink", describe_sink(call->sink->config));
    nt_call_answer_json(call, outcome);
    return TRUE;
}

static gboolean answer_agents(NtCall *call, GError **error)
{
    static const char *const columns[] = {"name",    "state",      "any_device",
                                          "devices", "public_key", NULL};
    g_autoptr(json_t) agents = nt_registry_list(call->sink->tables->store, NT_KIND_AGENT, error);
    for (gsize i = 0; i < json_array_size(agents); i++) {
        json_t *agent = json_array_get(agents, i), *value;
        g_autoptr(GString) devices = g_string_new(NULL);
        const char *device;
        json_object_foreach (json_object_get(agent, "devices"), device, value)
            g_string_append_printf(devices, "%s%s", devices->len ? "," : "", device);
        json_object_update_new(
            agent, json_pack("{ss sb ss sO*}", "state",
                             nt_json_true(agent, "revoked") ? "revoked" : "enrolled", "any_device",
                             nt_json_true(agent, "any_device"), "devices", devices->str,
                             "public_key", json_array_get(json_object_get(agent, "keys"), 0)));
    }
    return agents && nt_call_answer_entries(call, columns, agents, error);
}

static gboolean mark_revoked(json_t *agent, gpointer name, GError **error)
{
    if (json_object_size(agent) == 0)
        return nt_fail(error, NT_ERROR_NOT_FOUND, "there is no agent \"%.64s\"", (char *)name);
    return json_object_set_new(agent, "revoked", json_true()) == 0;
}

static gboolean answer_revoke(NtCall *call, GError **error)
{
    const char *name = nt_call_required(call, "name", error);
    return name &&
           nt_directory_edit(call->sink->directory, NT_KIND_AGENT, name, mark_revoked,
                             (gpointer)name, error) &&
           nt_call_say(call, "Revoked %s. What it has not delivered stays in its spool.", name);
}

const NtRoute nt_enrolment_routes[] = {
    {"POST", "/v1/enrolment", NT_ROLE_ADMINISTRATOR, answer_enrolment, "check", ROSTER_BYTES_MAX},
    {"GET", "/v1/agents", NT_ROLE_ADMINISTRATOR, answer_agents, "format", 0},
    {"POST", "/v1/agents/revoke", NT_ROLE_ADMINISTRATOR, answer_revoke, "name", 0},
    {0},
};
