/* Where a lookup's result goes, and in which format: --format, --output and --manifest. */
#pragma once

#include "tools/cli/command.h"

/* clang-format off */
#define NT_RESULT_OPTIONS \
    {"format", "FORMAT", "table, csv, json or xlsx; by default as --output's name ends, or table"}, \
    {"output", "FILE", "Write the result to this file, and not to standard output"}, \
    {"manifest", "FILE", "Write the sink's signed manifest of the list and the result"}
/* clang-format on */

typedef struct {
    NtRun *run; /* its format is set, unless the result is a workbook */
    gboolean is_workbook;
    char *path, *manifest_path; /* either may be NULL */
    char *unfinished_path;
} NtResult;

/* Takes those options out of the run's. With --output, standard output leads there from now on. */
gboolean nt_result_open(NtResult *result, NtRun *run, GError **error);
/* Gives the file its name, which only a whole result gets. */
gboolean nt_result_finish(NtResult *result, GError **error);
void nt_result_clear(NtResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NtResult, nt_result_clear)

gboolean nt_result_write(const NtResult *result, NtSlice bytes, GError **error);

/* Prints a lookup's counts and coverage to standard error, and sets the run's status. */
void nt_lookup_report(NtRun *run, const json_t *counts);
