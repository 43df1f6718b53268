/* Embedded tables with reversed keys, for a suite's .init and .fini. */
#pragma once

#include "lib/table/tables.h"
#include "tests/unit/support/fixtures.h"

extern NtTables *tables;

void stored_set_up(void);
void stored_tear_down(void);
NtTables *open_tables(NtKeyScheme scheme, GError **error);

/* Stores them as one block, without those of the device "foreign". Returns how many it stored. */
guint64 store_records(const NtRecord *records, guint count, gint64 received_ms);
