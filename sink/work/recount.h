/* Keeps the series table close behind the journal, so that statistics stay quick. */
#pragma once

#include "sink/work/worker.h"

extern const NtWork nt_recount_work;
