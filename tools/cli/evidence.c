#include "tools/cli/evidence.h"

static void print_gap(const json_t *gap)
{
    const char *from = nt_json_text(gap, "from"), *to = nt_json_text(gap, "to");
    g_printerr("  %s: %s%s%s%s%s (%s)\n", nt_json_text(gap, "device"),
               from ? "from "
               : to ? ""
                    : "any time",
               from ? from : "", from && to ? " " : "", to ? "until " : "", to ? to : "",
               nt_json_text(gap, "reason"));
}

void nt_evidence_print(const json_t *summary)
{
    const json_t *coverage = json_object_get(summary, "coverage");
    const json_t *gaps = json_object_get(coverage, "gaps");
    if (!coverage)
        return;
    if (nt_json_text(coverage, "expired_until"))
        g_printerr("Retention: data stored until %s may have been deleted.\n",
                   nt_json_text(coverage, "expired_until"));
    long devices = (long)nt_json_int(coverage, "devices");
    long unknown = (long)nt_json_int(coverage, "unknown");
    const char *through = nt_json_text(coverage, "complete_through");
    if (through)
        g_printerr("Coverage: %ld of %ld devices have reported through %s.", devices - unknown,
                   devices, through);
    else
        g_printerr("Coverage: not every device's data is known to be complete.");
    g_printerr(" Data may be missing for:\n");
    for (gsize i = 0; i < json_array_size(gaps); i++)
        print_gap(json_array_get(gaps, i));
    long more = (long)nt_json_int(coverage, "gaps_in_all") - (long)json_array_size(gaps);
    if (more > 0)
        g_printerr("  and %ld more periods, which \"notetrail gaps\" lists\n", more);
}
