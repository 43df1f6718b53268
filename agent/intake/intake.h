/* Turns capture files into spooled blocks. Small files share a block and a transaction, so nothing
 * is accepted until nt_intake_commit() has returned. Records that the spool already holds are
 * skipped. When in doubt they are spooled again, which is harmless: the store folds them. */
#pragma once

#include "agent/settings.h"
#include "agent/spool/spool.h"
#include "agent/watch/lookout.h"
#include "lib/read/captures.h"

typedef struct NtIntake NtIntake;

/* Each is optional. */
typedef struct {
    void (*problem)(const char *message, gpointer user_data);
    void (*progress)(guint64 done, guint64 total, gpointer user_data);
    /* The spool cannot be written. Wait and return TRUE to try again. */
    gboolean (*pause)(const GError *cause, gpointer user_data);
    /* Asked now and then; TRUE fails the read. */
    gboolean (*cancelled)(gpointer user_data);
    /* A record fits the watchlist. It may not be committed yet. */
    NtWatchHitFunc hit;
    gboolean hits_of_new_records_only;
    gpointer user_data;
} NtIntakeHandlers;

typedef struct {
    NtReadSummary read;
    guint64 added; /* the rest of the records were in the spool already */
} NtIntakeSummary;

typedef enum {
    NT_INTAKE_READ,
    NT_INTAKE_REFUSED,    /* records before the fault are kept */
    NT_INTAKE_UNREADABLE, /* the same, but trying again may help */
    NT_INTAKE_FAILED,     /* the spool failed, or the read was cancelled: free the intake */
} NtIntakeResult;

/* Borrows `spool` and `settings`. */
NtIntake *nt_intake_new(NtSpool *spool, const NtAgentSettings *settings,
                        const NtIntakeHandlers *handlers);
/* Drops whatever is not committed. */
void nt_intake_free(NtIntake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtIntake, nt_intake_free)

/* Every result but the first sets the error. Messages show the name masked. */
NtIntakeResult nt_intake_stream(NtIntake *intake, FILE *file, const char *name,
                                const NtRules *rules, gboolean may_grow, NtIntakeSummary *summary,
                                GError **error);
/* A NULL `path` is standard input. */
NtIntakeResult nt_intake_file(NtIntake *intake, const char *path, const NtRules *rules,
                              gboolean may_grow, NtIntakeSummary *summary, GError **error);
gboolean nt_intake_commit(NtIntake *intake, GError **error);
/* Commits and records the devices, with one sync. They are complete unless an inbox is not. */
gboolean nt_intake_commit_with_devices(NtIntake *intake, GError **error);

/* After a commit, and inside the caller's transaction: records the time of each device's latest
 * capture since the last call. With `complete`, nothing before that time is still to come. */
void nt_intake_record_devices(NtIntake *intake, gboolean complete);
gboolean nt_intake_has_devices(const NtIntake *intake);
