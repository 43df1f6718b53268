/* The tables and column families, which both back ends create from this one description. */
#pragma once

#include <glib.h>

/* In write order. */
typedef enum {
    NT_FAMILY_IMAGES,
    NT_FAMILY_JOURNAL,
    NT_FAMILY_NOTES,
    NT_FAMILY_PARTIAL,
    NT_FAMILY_INDEX,
    NT_FAMILY_DIRTY_HOURS,
    NT_FAMILY_SERIES,
    NT_FAMILY_REGISTRY,
    NT_FAMILY_CASE_EVIDENCE,
    NT_FAMILY_CASE_STATUS,
    NT_FAMILIES,
} NtFamily;

enum {
    NT_NOTE_ROW_BYTES = 16,
    NT_JOURNAL_ROW_BYTES = 21,
    NT_INDEX_ROW_BYTES = 16,
    NT_SERIES_ROW_BYTES = 16,
    NT_CASE_ROW_BYTES = 16,
    NT_REGISTRY_ROW_BYTES = 48,
    NT_ROW_BYTES_MAX = 48,
};

typedef struct {
    const char *table;
    const char *name; /* one byte */
    guint row_bytes;  /* every row of a table is this wide */
    guint stage;      /* a stage is durable before any of the next is written */
    gboolean is_set;  /* its cells have no value, and its rows are NT_NOTE_ROW_BYTES wide */
} NtFamilyInfo;

extern const NtFamilyInfo nt_families[NT_FAMILIES];

typedef enum {
    NT_KEYS_SALTED,
    NT_KEYS_REVERSED,
} NtKeyScheme;

extern const char *const nt_key_scheme_names[];

/* The rising keys (GBytes) at which a new table of `family` is split. It may be empty. The caller
 * frees the result. */
GPtrArray *nt_schema_splits(NtFamily family, NtKeyScheme scheme);
