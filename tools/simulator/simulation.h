/* Writes a plan's traffic to files. */
#pragma once

#include "tools/simulator/output.h"
#include "tools/simulator/traffic.h"

typedef struct {
    SimPlan plan;
    SimFormat format;
    gboolean images;
    const char *output;   /* NULL for standard output; a folder if there are parts */
    guint parts;          /* 0 for a single file */
    const char *examples; /* optional */
} Simulation;

gboolean sim_write(const Simulation *simulation, GError **error);
