/* Reads simulated notes as a machine does: nearly always right. */
#pragma once

#include "tools/simulator/traffic.h"

/* Flags that travel with a note, above its number. */
#define SIM_SEEN_EXACTLY (G_GUINT64_CONSTANT(1) << 63)
#define SIM_CLONE (G_GUINT64_CONSTANT(1) << 62)
#define SIM_NUMBER(note) ((note) & (SIM_CLONE - 1))

typedef struct {
    const SimPlan *plan;
    const SimHandlers *handlers;
    guint64 random;
    guint64 sightings;
    guint examples[SIM_EXAMPLE_KINDS];
    char values[8][8];
} SimScanner;

void sim_scanner_init(SimScanner *scanner, const SimPlan *plan, const SimHandlers *handlers);

/* Completes `record`, which describes the event, with the note and hands it on. */
void sim_scanner_read(SimScanner *scanner, NtRecord *record, guint device, SimNote *note);
