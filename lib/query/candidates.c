#include "lib/query/candidates.h"

#include "lib/note/lookalike.h"

enum {
    SERIALS_AT_ONCE = 256
};

typedef struct {
    NtFamily family;
    void (*add)(const NtSerial *serial, GArray *serials);
    NtLookup *lookup;
    guint starts[SERIALS_AT_ONCE + 1]; /* of each serial's spellings in `lookup` */
} Spellings;

struct NtCandidates {
    NtTables *tables;
    const GArray *serials;
    guint from, to; /* the serials that have been read */
    Spellings kinds[2];
};

NtCandidates *nt_candidates_new(NtTables *tables, const GArray *serials)
{
    NtCandidates *candidates = g_new(NtCandidates, 1);
    *candidates = (NtCandidates){
        .tables = tables,
        .serials = serials,
        .kinds = {{.family = NT_FAMILY_NOTES, .add = nt_serial_add_other_cases},
                  {.family = NT_FAMILY_PARTIAL, .add = nt_serial_add_maskings}},
    };
    return candidates;
}

void nt_candidates_free(NtCandidates *candidates)
{
    for (guint i = 0; i < G_N_ELEMENTS(candidates->kinds); i++)
        g_clear_pointer(&candidates->kinds[i].lookup, nt_lookup_free);
    g_free(candidates);
}

static gboolean read_ahead(NtCandidates *candidates, Spellings *kind, GError **error)
{
    g_autoptr(GArray) spellings = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    for (guint i = candidates->from; i < candidates->to; i++) {
        const NtSerial *serial = &g_array_index(candidates->serials, NtSerial, i);
        if (serial->len)
            kind->add(serial, spellings);
        kind->starts[i - candidates->from + 1] = spellings->len;
    }
    g_clear_pointer(&kind->lookup, nt_lookup_free);
    kind->lookup = nt_lookup_run_in(candidates->tables, kind->family, spellings, error);
    return kind->lookup != NULL;
}

gboolean nt_candidates_get(NtCandidates *candidates, guint index, NtSightingFunc found,
                           gpointer user_data, GError **error)
{
    gboolean is_beyond = index >= candidates->to;
    if (is_beyond) {
        candidates->from = index;
        candidates->to = MIN(index + SERIALS_AT_ONCE, candidates->serials->len);
    }
    for (guint k = 0; k < G_N_ELEMENTS(candidates->kinds); k++) {
        Spellings *kind = &candidates->kinds[k];
        if (is_beyond && !read_ahead(candidates, kind, error))
            return FALSE;
        const guint *start = &kind->starts[index - candidates->from];
        for (guint i = start[0]; i < start[1]; i++)
            if (!nt_lookup_get(kind->lookup, i, found, user_data, error))
                return FALSE;
    }
    return TRUE;
}
