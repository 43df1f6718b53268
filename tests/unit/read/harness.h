/* Runs the capture reader over bytes and keeps what it said as text. */
#pragma once

#include "lib/read/captures.h"

#include <criterion/criterion.h>

typedef struct {
    const char *zone; /* Asia/Shanghai if NULL */
    gboolean may_grow;
    gboolean through_pipe;
    gsize distinct_in_memory;
    NtRecordFunc also;
    gpointer user_data;
} Setting;

typedef struct {
    GString *records;  /* a line each: serial, time, then name=value for what is set */
    GString *problems; /* a line each */
    GError *error;
    NtReadSummary summary;
    Setting setting;
} Result;

/* Every record must pass nt_record_check() and be normal. The default device is "agent". */
Result read_bytes(NtSlice bytes, Setting setting);
Result read_text(const char *text);
void result_clear(Result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

#define assert_contains(text, part) cr_assert(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)
