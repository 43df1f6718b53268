/* Single zstd frames that state their size. */
#pragma once

#include "lib/base/bytes.h"

void nt_compress(GString *out, NtSlice plain);
/* The frame need not be trusted. The caller frees the result. */
GBytes *nt_decompress(NtSlice frame, gsize bytes_max, GError **error);
