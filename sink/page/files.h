/* The files of the web page, built in by cmake/Page.cmake. */
#pragma once

#include "lib/base/bytes.h"

typedef struct {
    const char *name;
    NtSlice bytes;
} NtPageFile;

/* It ends with a NULL name. */
extern const NtPageFile nt_page_files[];
