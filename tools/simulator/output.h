/* One file of simulated captures. Simulated text never needs quoting. */
#pragma once

#include "lib/note/record.h"

typedef enum {
    SIM_FORMAT_CSV,
    SIM_FORMAT_JSON,
    SIM_FORMAT_FSN,
    SIM_FORMAT_FSN2018,
} SimFormat;

typedef struct {
    SimFormat format;
    gboolean images;
    const char *device; /* for the head of an FSN 2018 file */
    guint64 notes;      /* for an FSN head; if it turns out wrong, the file must be seekable */
} SimOutputOptions;

typedef struct SimOutput SimOutput;

/* A NULL `path` is standard output. */
SimOutput *sim_output_open(const char *path, const SimOutputOptions *options, GError **error);
/* FALSE once a write has failed; closing then says why. */
gboolean sim_output_add(SimOutput *output, const NtRecord *record, const NtSerial *printed);
/* Frees it either way. */
gboolean sim_output_close(SimOutput *output, GError **error);
