#include "lib/query/plan.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"

/* A position is the hexadecimal of a step's number, a row and an identity. */
enum {
    STEP_BYTES = 2
};

typedef struct {
    NtFamily family;
    NtMatch match;
    GArray *rows; /* NtNoteRow; NULL for a scan */
    guint8 start[NT_NOTE_ROW_BYTES], stop[NT_NOTE_ROW_BYTES + 1];
    gboolean has_pattern;
    NtRowPattern pattern;
} Step;

struct NtPlan {
    NtTables *tables;
    GArray *steps;
};

static void step_clear(gpointer step)
{
    g_clear_pointer(&((Step *)step)->rows, g_array_unref);
}

NtPlan *nt_plan_new(NtTables *tables)
{
    NtPlan *plan = g_new(NtPlan, 1);
    *plan = (NtPlan){tables, g_array_new(FALSE, FALSE, sizeof(Step))};
    g_array_set_clear_func(plan->steps, step_clear);
    return plan;
}

void nt_plan_free(NtPlan *plan)
{
    g_array_unref(plan->steps);
    g_free(plan);
}

void nt_plan_get(NtPlan *plan, NtFamily family, NtMatch match, const GArray *serials)
{
    Step step = {.family = family, .match = match};
    step.rows = g_array_sized_new(FALSE, FALSE, sizeof(NtNoteRow), serials->len);
    for (guint i = 0; i < serials->len; i++) {
        NtNoteRow row = nt_note_row(plan->tables->scheme, &g_array_index(serials, NtSerial, i));
        g_array_append_val(step.rows, row);
    }
    g_array_append_val(plan->steps, step);
}

void nt_plan_scan(NtPlan *plan, NtFamily family, NtMatch match, NtSlice low, NtSlice high,
                  const NtRowPattern *pattern)
{
    Step step = {.family = family, .match = match, .has_pattern = pattern != NULL};
    memset(step.stop, 0xFF, sizeof step.stop);
    for (gsize i = 0; i < low.len; i++) {
        step.start[i] = low.data[i];
        step.stop[i] = high.data[i];
    }
    if (pattern)
        step.pattern = *pattern;
    g_array_append_val(plan->steps, step);
}

typedef struct {
    NtPlan *plan;
    guint step;
    const NtNoteRow *from_row; /* NULL once the run is past the step of its position */
    NtSlice from_identity;
    NtMatchFunc found;
    gpointer user_data;
    char *next;
} Run;

static gboolean hand_on(const NtSighting *sighting, gpointer user_data)
{
    Run *run = user_data;
    if (run->from_row && nt_note_row_compare(&sighting->row, run->from_row) == 0 &&
        nt_slice_compare(sighting->identity, run->from_identity) < 0)
        return TRUE;
    if (run->found(sighting, g_array_index(run->plan->steps, Step, run->step).match,
                   run->user_data))
        return TRUE;
    g_autoptr(GString) position = g_string_new(NULL);
    nt_put_be(position, run->step, STEP_BYTES);
    nt_put(position, &sighting->row, sizeof sighting->row);
    nt_put_slice(position, sighting->identity);
    run->next = nt_hex(position->str, position->len);
    return FALSE;
}

static gboolean run_get(Run *run, const Step *step, GError **error)
{
    NtTables *tables = run->plan->tables;
    if (!run->from_row)
        return nt_notes_get(tables, step->family, step->rows, hand_on, run, error);

    g_autoptr(GArray) rest = g_array_new(FALSE, FALSE, sizeof(NtNoteRow));
    gboolean is_listed = FALSE;
    for (guint i = 0; i < step->rows->len; i++) {
        const NtNoteRow *row = &g_array_index(step->rows, NtNoteRow, i);
        int order = nt_note_row_compare(row, run->from_row);
        is_listed |= order == 0;
        if (order > 0)
            g_array_append_vals(rest, row, 1);
    }
    if (is_listed && !nt_notes_get_from(tables, step->family, run->from_row, run->from_identity,
                                        hand_on, run, error))
        return FALSE;
    return run->next || nt_notes_get(tables, step->family, rest, hand_on, run, error);
}

static gboolean run_scan(Run *run, const Step *step, GError **error)
{
    gboolean resumes = run->from_row && nt_note_row_compare(run->from_row, step->start) > 0;
    NtScan scan = {nt_slice(resumes ? run->from_row->bytes : step->start, NT_NOTE_ROW_BYTES),
                   nt_slice(step->stop, sizeof step->stop),
                   step->has_pattern ? &step->pattern : NULL};
    return nt_notes_scan(run->plan->tables, step->family, &scan, hand_on, run, error);
}

gboolean nt_plan_run(NtPlan *plan, const char *position, NtMatchFunc found, gpointer user_data,
                     char **next, GError **error)
{
    Run run = {.plan = plan, .found = found, .user_data = user_data};
    gsize len = position ? strlen(position) / 2 : 0;
    g_autofree guint8 *from = g_malloc(len);
    if (position) {
        NtCursor in = nt_cursor(nt_slice(from, nt_unhex(position, from, len) ? len : 0));
        run.step = (guint)nt_take_be(&in, STEP_BYTES);
        run.from_row = (const NtNoteRow *)nt_take(&in, sizeof(NtNoteRow)).data;
        run.from_identity = nt_take(&in, in.left);
        if (in.failed || run.step >= plan->steps->len)
            return nt_fail(error, NT_ERROR_INVALID, "the position is not one that this query gave");
    }
    gboolean ok = TRUE;
    for (; ok && !run.next && run.step < plan->steps->len; run.step++, run.from_row = NULL) {
        const Step *step = &g_array_index(plan->steps, Step, run.step);
        ok = step->rows ? run_get(&run, step, error) : run_scan(&run, step, error);
    }
    if (ok && next)
        *next = g_steal_pointer(&run.next);
    g_free(run.next);
    return ok;
}
