#include "sink/worker.h"

const NtWork *const nt_works[] = {
    NULL,
};
