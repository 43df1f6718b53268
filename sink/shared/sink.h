/* What all of a running sink's threads share. None of it is state that another sink lacks. */
#pragma once

#include "lib/table/set_aside.h"
#include "lib/table/tables.h"
#include "lib/table/writer.h"
#include "sink/audit/log.h"
#include "sink/shared/atlas_cache.h"
#include "sink/shared/config.h"
#include "sink/shared/directory.h"
#include "sink/shared/limiter.h"

typedef struct NtIntake NtIntake;
typedef struct NtMeters NtMeters;
typedef struct NtWatch NtWatch;

typedef struct {
    /* A reload replaces it at any time, so read it once for keys that belong together. None is
     * changed or freed while the sink lives. */
    const NtSinkConfig *_Atomic config;
    GPtrArray *configs; /* each that has been in force; the main thread's */
    NtMeters *meters;
    gint is_open; /* use nothing below until nt_sink_check_open() passes */
    NtTables *tables;
    NtWriter *writer;
    NtSetAside *set_aside;
    NtDirectory *directory;
    NtIntake *intake;
    NtWatch *watch;
    NtAtlasCache *atlas;
    GPtrArray *workers;
    NtAuditLog *audit_log;
    NtLimiter *requests;          /* by user, each second */
    NtLimiter *failures, *logins; /* by address, each minute */
} NtSink;

gboolean nt_sink_check_open(NtSink *sink, GError **error);
