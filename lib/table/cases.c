#include "lib/table/cases.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"

enum {
    ATTEMPTS_MAX = 200
};

typedef struct {
    guint8 bytes[NT_CASE_ROW_BYTES];
} Row;

/* The newest comes first. */
static Row row_of(gint64 number)
{
    Row row = {0};
    nt_store_be(row.bytes, (guint64)(G_MAXINT64 - number), sizeof number);
    return row;
}

static gboolean append_value(const NtCell *cell, gpointer out)
{
    nt_put_slice(out, cell->value);
    return TRUE;
}

static gboolean too_busy(GError **error)
{
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "too many writers are changing the cases");
}

static gboolean swap(NtStore *store, const json_t *entry, const NtSlice *before, gboolean *swapped,
                     GError **error)
{
    Row row = row_of(nt_json_int(entry, "number"));
    g_autoptr(GBytes) after = nt_json_bytes(entry);
    NtCell cell = {.row = nt_slice(&row, sizeof row), .value = nt_slice_of_bytes(after)};
    if (cell.value.len > NT_CASE_CELL_BYTES_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "the case is past its limit of %d bytes",
                       NT_CASE_CELL_BYTES_MAX);
    return nt_store_swap(store, NT_FAMILY_CASE_STATUS, &cell, before, swapped, error);
}

static gboolean put_evidence(NtStore *store, json_t *entry, NtSlice evidence, GError **error)
{
    if (evidence.len > NT_CASE_EVIDENCE_BYTES_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "the evidence is past its limit of %d bytes",
                       NT_CASE_EVIDENCE_BYTES_MAX);
    NtDigest digest = nt_digest(evidence);
    json_object_set_new(entry, "evidence_digest", nt_json_hex(&digest, sizeof digest));
    g_autoptr(NtBatch) batch = nt_batch_new();
    NtCursor in = nt_cursor(evidence);
    for (guint8 piece = 0; in.left; piece++)
        nt_batch_add(batch, NT_FAMILY_CASE_EVIDENCE, (const guint8 *)&digest, nt_slice(&piece, 1),
                     nt_take(&in, MIN(in.left, NT_CASE_CELL_BYTES_MAX)));
    return nt_store_put(store, batch, error);
}

gboolean nt_case_read_evidence(NtStore *store, const json_t *entry, GString *evidence,
                               GError **error)
{
    NtDigest expected = {0};
    nt_unhex(nt_json_text(entry, "evidence_digest"), &expected, sizeof expected);
    if (!nt_store_get(store, NT_FAMILY_CASE_EVIDENCE, (const guint8 *)&expected, 1, append_value,
                      g_string_truncate(evidence, 0), error))
        return FALSE;
    NtDigest digest = nt_digest(nt_slice_of_buffer(evidence));
    return memcmp(&digest, &expected, sizeof digest) == 0 ||
           nt_fail(error, NT_ERROR_CORRUPT, "the evidence of case %ld is damaged",
                   (long)nt_json_int(entry, "number"));
}

typedef struct {
    NtCaseFunc found;
    gpointer user_data;
    GError *error;
} Scanning;

static gboolean parse_case(const NtCell *cell, gpointer user_data)
{
    Scanning *scanning = user_data;
    g_autoptr(json_t) entry = nt_json_parse(cell->value, &scanning->error);
    return entry && scanning->found(entry, scanning->user_data, &scanning->error);
}

gboolean nt_cases_scan(NtStore *store, gint64 highest, NtCaseFunc found, gpointer user_data,
                       GError **error)
{
    Row start = row_of(highest);
    Scanning scanning = {found, user_data, NULL};
    gboolean read = nt_store_scan(store, NT_FAMILY_CASE_STATUS,
                                  &(NtScan){.start = nt_slice(&start, sizeof start)}, parse_case,
                                  &scanning, error);
    return nt_pass_on(read, scanning.error, error);
}

typedef struct {
    const json_t *wanted;
    gint64 lowest; /* the search for `wanted` ends below this number */
    gint64 highest;
    gboolean is_held;
} Survey;

static gboolean survey_case(json_t *entry, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    Survey *survey = user_data;
    gint64 number = nt_json_int(entry, "number");
    survey->highest = MAX(survey->highest, number);
    survey->is_held = json_equal(json_object_get(entry, "evidence_digest"),
                                 json_object_get(survey->wanted, "evidence_digest"));
    return !survey->is_held && number > survey->lowest;
}

/* Gives the entry the next number, unless it is held already under `lowest` or above. */
static gboolean claim_next(NtStore *store, json_t *entry, gint64 lowest, GError **error)
{
    for (guint attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
        Survey survey = {entry, lowest, 0, FALSE};
        if (!nt_cases_scan(store, G_MAXINT64, survey_case, &survey, error))
            return FALSE;
        if (survey.is_held)
            return TRUE;
        json_object_set_new(entry, "number", json_integer(survey.highest + 1));
        gboolean swapped = FALSE;
        if (!swap(store, entry, NULL, &swapped, error) || swapped)
            return swapped;
        lowest = MIN(lowest, survey.highest + 1);
    }
    return too_busy(error);
}

gboolean nt_case_open(NtStore *store, json_t *entry, NtSlice evidence, GError **error)
{
    return put_evidence(store, entry, evidence, error) &&
           claim_next(store, entry, G_MAXINT64, error);
}

static json_t *read_case(NtStore *store, gint64 number, GString *held, GError **error)
{
    Row row = row_of(number);
    if (!nt_store_get(store, NT_FAMILY_CASE_STATUS, row.bytes, 1, append_value, held, error))
        return NULL;
    if (held->len)
        return nt_json_parse(nt_slice_of_buffer(held), error);
    g_set_error(error, NT_ERROR, NT_ERROR_NOT_FOUND, "there is no case %ld", (long)number);
    return NULL;
}

json_t *nt_case_get(NtStore *store, gint64 number, GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    return read_case(store, number, held, error);
}

gboolean nt_case_edit(NtStore *store, gint64 number, NtEditFunc edit, gpointer user_data,
                      GError **error)
{
    for (guint attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
        g_autoptr(GString) held = g_string_new(NULL);
        g_autoptr(json_t) entry = read_case(store, number, held, error);
        NtSlice before = nt_slice_of_buffer(held);
        gboolean swapped = FALSE;
        if (!entry || !edit(entry, user_data, error) ||
            !swap(store, entry, &before, &swapped, error) || swapped)
            return swapped;
    }
    return too_busy(error);
}

gboolean nt_case_restore(NtStore *store, json_t *entry, NtSlice evidence, GError **error)
{
    gint64 number = nt_json_int(entry, "number");
    if (number < 1 || number > G_MAXINT32)
        return nt_fail(error, NT_ERROR_INVALID, "a case of the backup has no valid number");
    gboolean swapped = FALSE;
    if (!put_evidence(store, entry, evidence, error) ||
        !swap(store, entry, NULL, &swapped, error) || swapped)
        return swapped;
    g_autoptr(json_t) held = nt_case_get(store, number, error);
    if (!held || json_equal(json_object_get(held, "evidence_digest"),
                            json_object_get(entry, "evidence_digest")))
        return held != NULL;
    json_object_set_new(entry, "former_number", json_integer(number));
    return claim_next(store, entry, number, error);
}
