/* A spool and an inbox in a folder of their own, for one test. */
#pragma once

#include "agent/intake/intake.h"
#include "agent/spool/ledger.h"
#include "agent/spool/summary.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

typedef struct {
    char *folder;
    NtAgentSettings settings;
    NtSpool *spool;
} Rig;

extern Rig rig;

void rig_start(void);
void rig_stop(void);
void rig_reopen(void);

/* These return text that lives until the test ends. */
const char *rig_path(const char *name);
const char *rig_write(const char *name, const char *content);
/* JSON Lines of the notes numbered `first` to `last`. */
const char *rig_notes(guint first, guint last);

/* Spools the content as a file, and returns how many records were new. */
guint64 rig_submit(const char *content);
/* Valid until the next call. */
const NtSpoolSummary *rig_summary(void);

/* A receipt that confirms the current stream's blocks with these numbers. */
NtReceipt *rig_receipt(guint64 first, guint64 last);
NtQuestion rig_question(NtAskScope scope);
NtReceiptEffect rig_apply(NtQuestion question, const NtReceipt *receipt);
/* Audits the current stream against a store that holds just these numbers. */
NtReceiptEffect rig_confirm(guint64 first, guint64 last);
