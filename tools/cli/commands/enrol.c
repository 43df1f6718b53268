/* Enrolment has the sink check a roster, then writes the secrets, and only then enrols them. */
#include "lib/base/error.h"
#include "lib/note/normal.h"
#include "lib/note/timestamp.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/devices_url.h"
#include "tools/cli/handout.h"
#include "tools/cli/plain.h"
#include "tools/cli/read_options.h"
#include "tools/cli/roster_file.h"

/* clang-format off */
#define URL_OPTION {"url", "URL", "Where devices send (the sink, or the nginx before Flume)"}
#define ZONE_OPTION {"time-zone", "ZONE", "Of devices' times that have no offset (the sink's)"}
/* clang-format on */

static gboolean check_zones(const NtRun *run, json_t *roster, GError **error)
{
    const char *name, *usual = nt_run_option(run, "time-zone");
    json_t *agent;
    g_autoptr(json_t) checked = json_object();
    json_object_foreach (json_object_get(roster, "agents"), name, agent) {
        const char *own = nt_json_text(agent, "time_zone"), *text = own ? own : usual;
        if (!text || json_object_get(checked, text))
            continue;
        g_autoptr(GTimeZone) zone = nt_time_zone_load(text, error);
        if (!zone) {
            g_prefix_error(error, "%s: ", own ? nt_json_text(agent, "place") : "--time-zone");
            return FALSE;
        }
        json_object_set_new(checked, text, json_true());
    }
    return TRUE;
}

static const json_t *names_in(const json_t *outcome, const char *which, const char *group)
{
    return json_object_get(json_object_get(outcome, which), group);
}

static gboolean hand_out_agents(const NtRun *run, json_t *roster, const json_t *plan,
                                gboolean in_subfolders, GError **error)
{
    const json_t *sink = json_object_get(plan, "sink"), *added = names_in(plan, "new", "agents");
    const char *output = nt_run_option(run, "output"), *zone = nt_run_option(run, "time-zone");
    g_autofree char *url = nt_devices_url(run, sink, error), *authority = NULL;
    const char *name, *ca_file = run->client->ca_file;
    if (!url || (ca_file && !g_file_get_contents(ca_file, &authority, NULL, error)))
        return FALSE;
    g_autoptr(json_t) is_new = json_object();
    for (gsize i = 0; i < json_array_size(added); i++)
        json_object_set_new(is_new, json_string_value(json_array_get(added, i)), json_true());

    json_t *agent;
    json_object_foreach (json_object_get(roster, "agents"), name, agent) {
        NtAgentSetup setup = {url, nt_json_text(sink, "public_key"),
                              nt_json_text(agent, "time_zone"), authority};
        if (!setup.zone)
            setup.zone = zone ? zone : nt_json_text(sink, "time_zone");
        g_autofree char *folder =
            in_subfolders ? g_build_filename(output, "agents", name, NULL) : g_strdup(output);
        gboolean make_key = !json_object_get(agent, "key") &&
                            (nt_json_true(is_new, name) || nt_json_true(agent, "new_key"));
        if (!nt_hand_out_agent(folder, name, agent, &setup, make_key, error))
            return FALSE;
        if (nt_json_true(is_new, name) && !json_object_get(agent, "devices") &&
            !nt_json_true(agent, "any_device"))
            nt_roster_link(roster, agent, name);
    }
    if (json_object_size(json_object_get(roster, "agents")))
        g_printerr("Agents will send to %s.\n", url);
    return TRUE;
}

static gboolean hand_out_passwords(const NtRun *run, json_t *roster, const json_t *plan,
                                   GError **error)
{
    g_autofree char *folder = g_build_filename(nt_run_option(run, "output"), "users", NULL);
    const json_t *added = names_in(plan, "new", "users");
    for (gsize i = 0; i < json_array_size(added); i++) {
        const char *name = json_string_value(json_array_get(added, i));
        if (!nt_hand_out_password(folder, name, nt_roster_member(roster, "users", name), error))
            return FALSE;
    }
    return TRUE;
}

static void report(json_t *roster, const json_t *outcome)
{
    const char *group;
    json_t *members;
    json_object_foreach (roster, group, members) {
        gsize added = json_array_size(names_in(outcome, "new", group));
        gsize changed = json_array_size(names_in(outcome, "changed", group));
        if (json_object_size(members))
            g_printerr("%s: %zu new, %zu changed, %zu unchanged\n", group, added, changed - added,
                       json_object_size(members) - changed);
    }
    const json_t *revoked = json_object_get(outcome, "revoked");
    for (gsize i = 0; i < json_array_size(revoked); i++)
        g_printerr("%s stays revoked; \"agents enrol --new-key\" lets it in again\n",
                   json_string_value(json_array_get(revoked, i)));
}

static gboolean enrol_roster(NtRun *run, json_t *roster, gboolean in_subfolders, GError **error)
{
    const char *output = nt_run_option(run, "output");
    if (!output || !*output)
        return nt_fail(error, NT_ERROR_INVALID, "name the folder for the new files: --output DIR");
    if (!check_zones(run, roster, error))
        return FALSE;
    g_autoptr(json_t) check = json_pack("{ss}", "check", "true");
    g_autoptr(json_t) plan = nt_client_post(run->client, "/v1/enrolment", check, roster, error);
    if (!plan || !hand_out_agents(run, roster, plan, in_subfolders, error) ||
        !hand_out_passwords(run, roster, plan, error))
        return FALSE;
    g_autoptr(json_t) outcome = nt_client_post(run->client, "/v1/enrolment", NULL, roster, error);
    if (outcome)
        report(roster, outcome);
    return outcome != NULL;
}

static gboolean enrol_files(NtRun *run, GError **error)
{
    g_autoptr(json_t) roster = nt_roster_new();
    for (char **path = run->arguments; *path; path++) {
        FILE *file = nt_open_input(*path, error);
        gboolean ok =
            file && nt_roster_read(roster, file, *path, nt_run_option(run, "encoding"), error);
        g_clear_pointer(&file, fclose);
        if (!ok)
            return FALSE;
    }
    const char *group;
    json_t *members;
    json_object_foreach (roster, group, members)
        if (json_object_size(members))
            return enrol_roster(run, roster, TRUE, error);
    return nt_fail(error, NT_ERROR_INVALID, "%s: no row follows the header", run->arguments[0]);
}

static gboolean enrol_agent(NtRun *run, GError **error)
{
    g_autoptr(json_t) roster = nt_roster_new(), name = nt_json_string(run->arguments[0]);
    json_t *agent = nt_roster_member(roster, "agents", json_string_value(name));
    json_object_update_new(agent,
                           json_pack("{ss* sb sb sb}", "key", nt_run_option(run, "public-key"),
                                     "new_key", nt_run_option(run, "new-key") != NULL, "any_device",
                                     nt_run_option(run, "any-device") != NULL, "replace_devices",
                                     nt_run_option(run, "replace-devices") != NULL));
    const char *list = nt_run_option(run, "device");
    g_auto(GStrv) devices = g_strsplit(list ? list : "", ",", -1);
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (char **device = devices; *device; device++) {
        NtSlice normal;
        if (!nt_text_normalise(NT_TEXT_DEVICE, nt_slice_of_text(*device), scratch, &normal,
                               error)) {
            g_prefix_error(error, "--device: ");
            return FALSE;
        }
        g_autofree char *text = nt_slice_dup(normal);
        if (*text)
            nt_roster_link(roster, agent, text);
    }
    return enrol_roster(run, roster, FALSE, error);
}

const NtCommand nt_command_enrol = {
    .name = "enrol",
    .arguments = "FILE...",
    .summary = "Enrol branches, devices, agents and users from CSV",
    .details = "Columns, any of: branch, latitude, longitude; device, kind; agent, public_key,\n"
               "time_zone; user, role. A row's device stands in its branch, and its agent reports\n"
               "for it. Nothing changes unless every row is good, and a second run is harmless.",
    .run = enrol_files,
    .options = {{"output", "DIR", "Gets agents/NAME/ and users/NAME.password (required)"},
                NT_ENCODING_OPTION,
                URL_OPTION,
                ZONE_OPTION},
};

const NtCommand nt_command_agents = {
    .name = "agents",
    .arguments = "",
    .summary = "List the agents",
    .run = nt_plain_list,
    .path = "/v1/agents",
    .lists = TRUE,
};

const NtCommand nt_command_agents_enrol = {
    .name = "agents enrol",
    .arguments = "NAME",
    .summary = "Enrol an agent, and write its configuration",
    .details = "An agent may always report for the device that bears its own name.",
    .run = enrol_agent,
    .options = {{"output", "DIR", "Gets agent.conf, and agent.key if one is made (required)"},
                {"public-key", "HEX", "From \"notetrail-agent keygen\"; else a key is made here"},
                {"device", "DEVICE,...", "Add devices that it may report for; can be repeated"},
                {"any-device", NULL, "It may report for any device"},
                {"replace-devices", NULL, "Forget the devices that it had"},
                {"new-key", NULL, "Replace an enrolled or revoked agent's key"},
                URL_OPTION,
                ZONE_OPTION},
};

const NtCommand nt_command_agents_revoke = {
    .name = "agents revoke",
    .arguments = "NAME",
    .summary = "Refuse an agent's blocks from now on",
    .run = nt_plain_post,
    .path = "/v1/agents/revoke",
    .parameter = "name",
};
