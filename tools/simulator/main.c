#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/read/text/dates.h"
#include "tools/simulator/simulation.h"

#define DEFAULT_END "2025-06-30 20:00:00"

enum {
    DEFAULT_DEVICES = 56,
    DEVICES_MAX = 9999,
    PARTS_MAX = 500,
    DAYS_MAX = 3650,
    NOTES_MAX = 1000000000,
};

static gint64 notes = 100000, seed = 1;
static int devices = -1, parts = -1, days = 30;
static char *currency, *format, *end, *output, *examples;
static gboolean images, no_status;

static const GOptionEntry entries[] = {
    {"notes", 0, 0, G_OPTION_ARG_INT64, &notes, "Sightings to write (100000)", "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "The same seed gives the same traffic (1)", "N"},
    {"devices", 0, 0, G_OPTION_ARG_INT, &devices, "Devices, seven to a branch (56)", "N"},
    {"currency", 0, 0, G_OPTION_ARG_STRING, &currency, "CNY (the default), USD or EUR", "CODE"},
    {"days", 0, 0, G_OPTION_ARG_INT, &days, "Days that the traffic spans (30)", "N"},
    {"end", 0, 0, G_OPTION_ARG_STRING, &end, "When it ends, or \"now\" (" DEFAULT_END ")", "TIME"},
    {"format", 0, 0, G_OPTION_ARG_STRING, &format, "csv (the default), json, fsn or fsn2018",
     "FORMAT"},
    {"images", 0, 0, G_OPTION_ARG_NONE, &images, "Draw each serial (FSN only)", NULL},
    {"no-status", 0, 0, G_OPTION_ARG_NONE, &no_status,
     "Leave out status events, which have no serial", NULL},
    {"output", 0, 0, G_OPTION_ARG_FILENAME, &output, "Where to write (standard output)", "FILE"},
    {"parts", 0, 0, G_OPTION_ARG_INT, &parts,
     "Deal the devices over K files in the --output folder", "K"},
    {"examples", 0, 0, G_OPTION_ARG_FILENAME, &examples,
     "Write serials worth tracing, as JSON Lines", "FILE"},
    G_OPTION_ENTRY_NULL,
};

static gboolean check_range(const char *option, gint64 value, int max, GError **error)
{
    return (value >= 1 && value <= max) ||
           nt_fail(error, NT_ERROR_INVALID, "--%s must be between 1 and %d", option, max);
}

static gboolean read_end(SimPlan *plan, GError **error)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset(plan->currency->offset_minutes * 60);
    int offset;
    if (g_strcmp0(end, "now") == 0) {
        plan->end_ms = nt_now_ms();
    } else if (!nt_date_parse(nt_slice_of_text(end ? end : DEFAULT_END), &(NtClock){.zone = zone},
                              &plan->end_ms, &offset, error)) {
        g_prefix_error(error, "--end: ");
        return FALSE;
    }
    gint64 day = plan->end_ms / 86400000;
    return (day - plan->days > nt_days_from_date(1980, 1, 2) &&
            day < nt_days_from_date(2107, 1, 1)) ||
           nt_fail(error, NT_ERROR_INVALID, "--end: the traffic must lie between 1980 and 2106");
}

static gboolean read_files(Simulation *simulation, GError **error)
{
    static const char *const formats[] = {"csv", "json", "fsn", "fsn2018"};
    while (format && g_ascii_strcasecmp(format, formats[simulation->format]) != 0)
        if (++simulation->format == G_N_ELEMENTS(formats))
            return nt_fail(error, NT_ERROR_INVALID, "--format must be csv, json, fsn or fsn2018");
    if (images && simulation->format < SIM_FORMAT_FSN)
        return nt_fail(error, NT_ERROR_INVALID, "--images needs --format fsn or fsn2018");
    simulation->images = images;
    simulation->examples = examples;
    simulation->output = g_strcmp0(output, "-") == 0 ? NULL : output;
    if (parts == -1)
        return TRUE;
    simulation->parts = parts;
    return check_range("parts", parts, PARTS_MAX, error) &&
           (simulation->output ||
            nt_fail(error, NT_ERROR_INVALID, "--parts needs --output FOLDER"));
}

static gboolean read_plan(Simulation *simulation, GError **error)
{
    int files = MAX(parts, 1);
    gboolean one_device_a_file = simulation->format == SIM_FORMAT_FSN2018;
    if (devices == -1)
        devices = one_device_a_file ? files : MAX(DEFAULT_DEVICES, files);
    if (!check_range("notes", notes, NOTES_MAX, error) ||
        !check_range("devices", devices, DEVICES_MAX, error) ||
        !check_range("days", days, DAYS_MAX, error))
        return FALSE;
    if (devices < files)
        return nt_fail(error, NT_ERROR_INVALID, "--parts cannot be more than --devices");
    if (one_device_a_file && devices != files)
        return nt_fail(error, NT_ERROR_INVALID,
                       "an FSN 2018 file holds one device, so --parts must equal --devices");
    simulation->plan = (SimPlan){.notes = notes,
                                 .seed = seed,
                                 .devices = devices,
                                 .days = days,
                                 .currency = sim_currency_find(currency ? currency : "CNY"),
                                 .without_status = no_status};
    if (!simulation->plan.currency)
        return nt_fail(error, NT_ERROR_INVALID, "--currency must be CNY, USD or EUR");
    return read_end(&simulation->plan, error);
}

int main(int argc, char **argv)
{
    nt_program_init("notetrail-simulate");
    g_autoptr(GOptionContext) context = g_option_context_new("- write a bank's cash traffic");
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_description(
        context, "The bank's clocks are at +08:00 for CNY, -05:00 for USD and +01:00 for EUR.\n"
                 "FSN holds no offset, event or transaction, and FSN 2018 one device a file.");
    g_autoptr(GError) error = NULL;
    Simulation simulation = {0};
    if (!g_option_context_parse(context, &argc, &argv, &error) ||
        !(argc == 1 || nt_fail(&error, NT_ERROR_INVALID, "unexpected argument \"%s\"", argv[1])) ||
        !read_files(&simulation, &error) || !read_plan(&simulation, &error) ||
        !sim_write(&simulation, &error))
        return nt_program_fail(error);
    return NT_EXIT_DONE;
}
