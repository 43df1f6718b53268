#include "lib/query/trace.h"

#include "lib/note/lookalike.h"

static GArray *new_serials(void)
{
    return g_array_new(FALSE, FALSE, sizeof(NtSerial));
}

NtPlan *nt_trace_plan(NtTables *tables, const NtSerial *serial, gboolean with_near)
{
    NtPlan *plan = nt_plan_new(tables);
    g_autoptr(GArray) own = new_serials(), cases = new_serials(), maskings = new_serials();
    g_array_append_vals(own, serial, 1);
    nt_plan_get(plan, NT_FAMILY_NOTES, NT_MATCH_EXACT, own);
    nt_serial_add_other_cases(serial, cases);
    nt_plan_get(plan, NT_FAMILY_NOTES, NT_MATCH_POSSIBLE, cases);
    nt_serial_add_maskings(serial, maskings);
    nt_plan_get(plan, NT_FAMILY_PARTIAL, NT_MATCH_POSSIBLE, maskings);
    if (with_near) {
        g_autoptr(GArray) neighbours = new_serials();
        nt_serial_add_neighbours(serial, neighbours);
        nt_plan_get(plan, NT_FAMILY_NOTES, NT_MATCH_NEAR, neighbours);
    }
    return plan;
}
