/* Helpers that every unit test program links. */
#pragma once

#include "lib/note/record.h"

/* Fails the test with the error's message unless `call`, which takes `&error`, succeeds. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        g_autoptr(GError) error = NULL;                                                            \
        gboolean succeeded = !!(call);                                                             \
        cr_assert(succeeded, "%s: %s", #call, error ? error->message : "no error was set");        \
    } while (0)

/* Fails the test unless `call` fails with a message that holds `words`. */
#define assert_fails_with(call, words)                                                             \
    do {                                                                                           \
        g_autoptr(GError) error = NULL;                                                            \
        gboolean succeeded = !!(call);                                                             \
        cr_assert(!succeeded && error, "%s did not fail", #call);                                  \
        cr_assert(strstr(error->message, words), "\"%s\" lacks \"%s\"", error->message, words);    \
    } while (0)

char *fixture_folder_new(void);
/* Deletes the folder with all that it holds, and frees the path. */
void fixture_folder_free(char *path);

NtSerial fixture_serial(const char *text);
/* A CNY 100 counted by `device`, which must outlive the record. */
NtRecord fixture_record(const char *serial, const char *device, gint64 time_ms);
/* A valid record with any fields at all, from few enough values that some recur. */
NtRecord fixture_random_record(GRand *rng);
/* Every field but the time received, the vendor bytes and the image. For g_free(). */
char *fixture_describe(const NtRecord *record);
