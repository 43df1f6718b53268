/* Issues banknotes. A note is a number, from which its serial, value and edition follow, and no
 * number is issued twice. */
#pragma once

#include "lib/note/serial.h"

enum {
    SIM_RUN_NOTES = 1000,
};

typedef guint64 SimNote;

typedef struct {
    const char *code;
    int offset_minutes; /* of the bank that handles it */
    guint prefixes;     /* each has 100,000,000 numbers */
    guint values[8];    /* equally likely; ATMs pay out the first */
    const char *old_edition, *new_edition;
    void (*spell)(guint prefix, const char number[8], NtSerial *serial);
} SimCurrency;

/* Visits each of `size` places once, far from the last. */
typedef struct {
    guint64 size, step, at;
} SimWalk;

typedef struct {
    SimWalk old_notes, runs;
    SimNote next_new;
} SimMint;

/* NULL if it is not simulated. */
const SimCurrency *sim_currency_find(const char *code);

void sim_mint_init(SimMint *mint, const SimCurrency *currency, guint64 *random);
SimNote sim_mint_old(SimMint *mint);
/* Consecutive, within runs of SIM_RUN_NOTES. */
SimNote sim_mint_new(SimMint *mint);

NtSerial sim_note_serial(const SimCurrency *currency, SimNote note);
/* An index into the currency's values. */
guint sim_note_value(SimNote note);
const char *sim_note_edition(const SimCurrency *currency, SimNote note);
