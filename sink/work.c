#include "sink/recount.h"
#include "sink/worker.h"

const NtWork *const nt_works[] = {
    &nt_recount_work,
    NULL,
};
