#include "agent/intake/intake.h"

#include "agent/intake/chain.h"
#include "agent/intake/rename.h"
#include "agent/redact.h"
#include "agent/spool/summary.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/block/payload.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    /* A batch is committed at the first full block that takes it past one of these. */
    BATCH_BYTES_FULL = 1024 * 1024,
    BATCH_BLOCKS_FULL = 8,
    BATCH_POSITIONS_FULL = 16384,
    RECORDS_BETWEEN_CANCEL_CHECKS = 1024,
};

/* One reading of one input. */
typedef struct {
    gboolean may_skip;
    NtPosition known;  /* what the spool holds of an input that begins like this one */
    guint64 records;   /* read so far */
    guint64 committed; /* how many of them a position covers */
    guint64 added;
    guint64 problems, problems_told;
    guint64 records_matched; /* against the watchlist, by this pass or the one before */
    gboolean differs;        /* from the input that `known` describes */
} Pass;

struct NtIntake {
    NtSpool *spool;
    const NtAgentSettings *settings;
    NtIntakeHandlers handlers;
    NtPacker *packers[2]; /* ordinary, urgent */
    NtSpoolBatch batch;
    NtChain *chain;
    NtLookout lookout;
    Pass pass;
    gboolean failed;
    GHashTable *latest_ms; /* by device */
    GString *device;       /* of the last record */
    gint64 *device_latest_ms;
};

NtIntake *nt_intake_new(NtSpool *spool, const NtAgentSettings *settings,
                        const NtIntakeHandlers *handlers)
{
    NtIntake *intake = g_new(NtIntake, 1);
    *intake = (NtIntake){
        .spool = spool,
        .settings = settings,
        .handlers = *handlers,
        .packers = {nt_packer_new(), nt_packer_new()},
        .chain = nt_chain_new(),
        .lookout = {settings->watchlist},
        .latest_ms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .device = g_string_new(NULL),
    };
    nt_spool_batch_init(&intake->batch);
    return intake;
}

void nt_intake_free(NtIntake *intake)
{
    nt_packer_free(intake->packers[FALSE]);
    nt_packer_free(intake->packers[TRUE]);
    nt_spool_batch_clear(&intake->batch);
    nt_chain_free(intake->chain);
    nt_lookout_clear(&intake->lookout);
    g_hash_table_unref(intake->latest_ms);
    g_string_free(intake->device, TRUE);
    g_free(intake);
}

static void close_block(NtIntake *intake, gboolean urgent)
{
    NtPacker *packer = intake->packers[urgent];
    NtSpoolBlock block = {.records = nt_packer_count(packer), .urgent = urgent};
    if (block.records == 0)
        return;
    block.received_ms = CLAMP(nt_now_ms(), 0, NT_TIME_MAX);
    block.payload = nt_payload_make(packer, block.received_ms);
    block.digest = nt_digest(nt_slice_of_bytes(block.payload));
    nt_spool_batch_add(&intake->batch, &block);
}

static void add_position(NtIntake *intake)
{
    Pass *pass = &intake->pass;
    if (!pass->added || pass->records == pass->committed)
        return;
    NtPosition position = pass->known;
    position.records = pass->committed = pass->records;
    position.chain = nt_chain_hash(intake->chain);
    g_array_append_val(intake->batch.positions, position);
}

/* Returns whether there is anything to commit. */
static gboolean close_batch(NtIntake *intake)
{
    close_block(intake, TRUE);
    close_block(intake, FALSE);
    add_position(intake);
    return intake->batch.blocks->len > 0;
}

gboolean nt_intake_commit(NtIntake *intake, GError **error)
{
    const NtIntakeHandlers *handlers = &intake->handlers;
    if (!close_batch(intake))
        return TRUE;

    gint64 first_block;
    GError *cause = NULL;
    while (!nt_spool_append(intake->spool, &intake->batch, &first_block, &cause)) {
        if (cause->code == NT_ERROR_CORRUPT || !handlers->pause ||
            !handlers->pause(cause, handlers->user_data)) {
            g_propagate_error(error, cause);
            intake->failed = TRUE;
            return FALSE;
        }
        g_clear_error(&cause);
    }
    if (!intake->pass.known.first_block)
        intake->pass.known.first_block = first_block;
    nt_spool_batch_empty(&intake->batch);
    return TRUE;
}

static void note_device(NtIntake *intake, const NtRecord *record)
{
    NtSlice device = record->text[NT_TEXT_DEVICE];
    if (!intake->device_latest_ms || !nt_slice_equal(device, nt_slice_of_buffer(intake->device))) {
        nt_put_slice(g_string_truncate(intake->device, 0), device);
        intake->device_latest_ms = g_hash_table_lookup(intake->latest_ms, intake->device->str);
        if (!intake->device_latest_ms) {
            intake->device_latest_ms = g_new0(gint64, 1);
            g_hash_table_insert(intake->latest_ms, nt_slice_dup(device), intake->device_latest_ms);
        }
    }
    *intake->device_latest_ms = MAX(*intake->device_latest_ms, record->time_ms);
}

static gboolean pack(NtIntake *intake, const NtRecord *record, GError **error)
{
    gboolean urgent =
        record->verdict == NT_VERDICT_SUSPECT || record->verdict == NT_VERDICT_COUNTERFEIT;
    nt_packer_add(intake->packers[urgent], record);
    intake->pass.added++;
    if (!nt_payload_is_full(intake->packers[urgent]))
        return TRUE;
    close_block(intake, urgent);
    const NtSpoolBatch *batch = &intake->batch;
    return (batch->bytes < BATCH_BYTES_FULL && batch->blocks->len < BATCH_BLOCKS_FULL &&
            batch->positions->len < BATCH_POSITIONS_FULL) ||
           nt_intake_commit(intake, error);
}

static void look_out(NtIntake *intake, const NtRecord *record)
{
    const NtIntakeHandlers *handlers = &intake->handlers;
    Pass *pass = &intake->pass;
    if (!handlers->hit || pass->records <= pass->records_matched ||
        (handlers->hits_of_new_records_only && pass->records <= pass->known.records))
        return;
    pass->records_matched = pass->records;
    nt_lookout_match(&intake->lookout, record, handlers->hit, handlers->user_data);
}

static gboolean take_record(const NtRecord *record, gpointer user_data, GError **error)
{
    NtIntake *intake = user_data;
    Pass *pass = &intake->pass;
    if (pass->records % RECORDS_BETWEEN_CANCEL_CHECKS == 0 && intake->handlers.cancelled &&
        intake->handlers.cancelled(intake->handlers.user_data)) {
        intake->failed = TRUE;
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "stopped");
    }
    note_device(intake, record);
    nt_chain_add(intake->chain, record);
    if (++pass->records == 1) {
        pass->known.head = nt_chain_hash(intake->chain);
        if (pass->may_skip && !nt_spool_position(intake->spool, &pass->known, error)) {
            intake->failed = TRUE;
            return FALSE;
        }
    }
    look_out(intake, record);
    if (pass->records > pass->known.records)
        return pack(intake, record, error);
    if (pass->records == pass->known.records) {
        NtContentHash chain = nt_chain_hash(intake->chain);
        pass->differs = memcmp(&chain, &pass->known.chain, sizeof chain) != 0;
    }
    return !pass->differs || nt_fail(error, NT_ERROR_CONFLICT, "the file has changed");
}

static void take_problem(const char *message, gpointer user_data)
{
    NtIntake *intake = user_data;
    if (++intake->pass.problems > intake->pass.problems_told && intake->handlers.problem)
        intake->handlers.problem(message, intake->handlers.user_data);
}

static void take_progress(guint64 done, guint64 total, gpointer user_data)
{
    NtIntake *intake = user_data;
    if (intake->handlers.progress)
        intake->handlers.progress(done, total, intake->handlers.user_data);
}

static gboolean fail_to_read(const NtRules *rules, const char *path, GError **error)
{
    const char *cause = g_strerror(errno);
    g_autofree char *shown = nt_path_shown(rules, path);
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s", shown, cause);
}

static gboolean read_file(NtIntake *intake, FILE *file, const char *name, const NtRules *rules,
                          gboolean may_grow, NtReadSummary *summary, GError **error)
{
    const NtReadOptions options = {.zone = rules->zone,
                                   .device = intake->settings->name,
                                   .may_grow = may_grow,
                                   .encoding = rules->encoding,
                                   .columns = rules->columns,
                                   .date_order = rules->date_order,
                                   .context = &rules->context,
                                   .name_patterns = rules->names};
    const NtReadHandlers handlers = {.record = take_record,
                                     .problem = take_problem,
                                     .progress = take_progress,
                                     .user_data = intake};
    Pass *pass = &intake->pass;

    /* Skipping is a guess until the chain agrees, so it needs an input that can be read again. */
    off_t start = ftello(file);
    *pass = (Pass){.may_skip = start >= 0};
    nt_chain_reset(intake->chain);
    gboolean read = nt_read_renaming(rules, file, name, &options, &handlers, summary, error);
    if (intake->failed || !(pass->differs || pass->records < pass->known.records))
        return read;

    g_clear_error(error);
    *pass = (Pass){.problems_told = pass->problems, .records_matched = pass->records_matched};
    nt_chain_reset(intake->chain);
    clearerr(file);
    if (fseeko(file, start, SEEK_SET) != 0)
        return fail_to_read(rules, name, error);
    return nt_read_renaming(rules, file, name, &options, &handlers, summary, error);
}

NtIntakeResult nt_intake_stream(NtIntake *intake, FILE *file, const char *name,
                                const NtRules *rules, gboolean may_grow, NtIntakeSummary *summary,
                                GError **error)
{
    *summary = (NtIntakeSummary){0};
    if (intake->handlers.hit && intake->lookout.path)
        nt_lookout_refresh(&intake->lookout);
    GError *cause = NULL;
    gboolean read = read_file(intake, file, name, rules, may_grow, &summary->read, &cause);
    summary->added = intake->pass.added;
    add_position(intake);
    intake->pass = (Pass){0};
    if (read)
        return NT_INTAKE_READ;

    gboolean refused = g_error_matches(cause, NT_ERROR, NT_ERROR_INVALID) ||
                       g_error_matches(cause, NT_ERROR, NT_ERROR_TOO_LARGE);
    g_propagate_error(error, cause);
    return intake->failed ? NT_INTAKE_FAILED : refused ? NT_INTAKE_REFUSED : NT_INTAKE_UNREADABLE;
}

NtIntakeResult nt_intake_file(NtIntake *intake, const char *path, const NtRules *rules,
                              gboolean may_grow, NtIntakeSummary *summary, GError **error)
{
    if (!path)
        return nt_intake_stream(intake, stdin, "standard input", rules, may_grow, summary, error);
    FILE *file = g_fopen(path, "rb");
    if (!file) {
        *summary = (NtIntakeSummary){0};
        fail_to_read(rules, path, error);
        return NT_INTAKE_UNREADABLE;
    }
    NtIntakeResult result = nt_intake_stream(intake, file, path, rules, may_grow, summary, error);
    fclose(file);
    return result;
}

gboolean nt_intake_has_devices(const NtIntake *intake)
{
    return g_hash_table_size(intake->latest_ms) > 0;
}

static void write_devices(NtIntake *intake, gboolean complete)
{
    gint64 now_ms = nt_now_ms();
    GHashTableIter devices;
    gpointer name, latest;
    g_hash_table_iter_init(&devices, intake->latest_ms);
    while (g_hash_table_iter_next(&devices, &name, &latest)) {
        gint64 latest_ms = MIN(*(gint64 *)latest, now_ms);
        /* A stored time in the future dates from before a clock step, and is dropped. */
        nt_db_run(intake->spool->db,
                  "INSERT INTO devices VALUES(?1, ?2, ?3) ON CONFLICT DO UPDATE SET"
                  " latest_ms = max(?2, iif(latest_ms > ?4, 0, latest_ms)),"
                  " complete_ms = max(?3, iif(complete_ms > ?4, 0, complete_ms))",
                  NT_TEXT(name), NT_INT(latest_ms), NT_INT(complete ? latest_ms : 0),
                  NT_INT(now_ms));
    }
}

void nt_intake_record_devices(NtIntake *intake, gboolean complete)
{
    write_devices(intake, complete);
    g_hash_table_remove_all(intake->latest_ms);
    intake->device_latest_ms = NULL;
}

static void write_devices_as_inboxes_stand(gpointer user_data)
{
    NtIntake *intake = user_data;
    NtInboxCounts inbox = nt_inbox_counts_read(intake->spool->db);
    write_devices(intake, !intake->settings->inboxes->len || nt_inbox_counts_clean(&inbox));
}

gboolean nt_intake_commit_with_devices(NtIntake *intake, GError **error)
{
    if (!close_batch(intake)) {
        nt_db_begin_write(intake->spool->db);
        write_devices_as_inboxes_stand(intake);
        return nt_spool_end(intake->spool, error);
    }
    intake->batch.also = write_devices_as_inboxes_stand;
    intake->batch.user_data = intake;
    gboolean ok = nt_intake_commit(intake, error);
    intake->batch.also = NULL;
    return ok;
}
