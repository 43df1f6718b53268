#include "agent/intake/inbox.h"

#include "agent/intake/holds.h"
#include "agent/intake/intake.h"
#include "agent/intake/refused.h"
#include "agent/intake/walk.h"
#include "agent/redact.h"
#include "agent/spool/summary.h"
#include "lib/base/error.h"
#include "lib/base/program.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    PAUSE_US = 200000,
    PROBLEMS_LISTED_MAX = 10000,
    /* A growing file is read from its start each time, so it rests this many times as long. */
    REST_PER_READING = 4,
    UNREADABLE_REST_MS = 1000,
};

typedef struct {
    gint64 path_hash; /* first, for g_int64_hash() */
    guint64 signature;
    gint64 changed_ms, rest_until_ms;
    guint32 problems;
    guint32 scan; /* the last that saw it */
    guint read : 1, unfinished : 1, unreadable : 1, settled : 1;
    guint refused : 1; /* and left in place. It is not recorded, so new settings get a try */
} File;

struct NtInbox {
    NtSpool *spool;
    const NtAgentSettings *settings;
    const gint *cancelled;
    NtIntake *intake;
    NtDigest path_salt;
    GHashTable *files; /* a set of File */
    NtInboxCounts recorded_counts;
    gint64 disk_kind, recorded_disk_kind; /* of the plain inbox */
    char *trouble;                        /* what `status` is showing */
    GString *problems;                    /* of the file being read */
    guint problem_count;

    /* Of the current scan. */
    guint32 scan;
    gint64 now_ms, started_ms, reading_ms;
    NtInboxCounts counts;
    const NtInboxSettings *folder; /* being walked */
    NtHolds holds;
    gboolean listing_failed, troubled;
    GPtrArray *settled; /* File */
    GError *error;
};

static void show_trouble(NtInbox *inbox, const char *message)
{
    if (g_strcmp0(message, inbox->trouble) == 0)
        return;
    if (message)
        nt_agent_log("%s", message);
    else
        g_message("intake is working again");
    nt_spool_note_intake(inbox->spool, message);
    g_free(inbox->trouble);
    inbox->trouble = g_strdup(message);
}

static gboolean is_cancelled(gpointer user_data)
{
    NtInbox *inbox = user_data;
    return g_atomic_int_get(inbox->cancelled);
}

static gboolean pause_intake(const GError *cause, gpointer inbox)
{
    g_autofree char *message = g_strconcat("intake is paused: ", cause->message, NULL);
    show_trouble(inbox, message);
    g_usleep(PAUSE_US);
    return !is_cancelled(inbox);
}

static void add_problem(NtInbox *inbox, const char *message)
{
    g_autofree char *redacted = nt_redact(message);
    g_string_append_printf(inbox->problems, "%s\n", redacted);
}

static void take_problem(const char *message, gpointer user_data)
{
    NtInbox *inbox = user_data;
    if (inbox->problem_count++ <= PROBLEMS_LISTED_MAX)
        add_problem(inbox, inbox->problem_count <= PROBLEMS_LISTED_MAX ? message : "and more");
}

static void log_hit(const NtRecord *record, const NtWatchHit *hit, gpointer user_data G_GNUC_UNUSED)
{
    g_autofree char *line = nt_hit_describe(record, hit);
    g_message("%s", line);
}

NtInbox *nt_inbox_new(NtSpool *spool, const NtAgentSettings *settings, const NtSigningKey *key,
                      const gint *cancelled, GError **error)
{
    g_autoptr(NtInbox) inbox = g_new(NtInbox, 1);
    const NtIntakeHandlers handlers = {.problem = take_problem,
                                       .pause = pause_intake,
                                       .cancelled = is_cancelled,
                                       .hit = log_hit,
                                       .hits_of_new_records_only = TRUE,
                                       .user_data = inbox};
    *inbox = (NtInbox){
        .spool = spool,
        .settings = settings,
        .cancelled = cancelled,
        .intake = nt_intake_new(spool, settings, &handlers),
        .path_salt = nt_digest(nt_slice(key->secret, sizeof key->secret)),
        .files = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .recorded_counts = nt_inbox_counts_read(spool->db),
        .trouble = nt_state_text(spool->db, "intake_error"),
        .problems = g_string_new(NULL),
        .settled = g_ptr_array_new(),
    };
    inbox->disk_kind = inbox->recorded_disk_kind = nt_state_int(spool->db, "inbox_disk_kind");
    sqlite3_stmt *row = nt_db_query(spool->db, "SELECT path_hash, signature, problems FROM files");
    while (nt_db_next(spool->db, row)) {
        File file = {.path_hash = sqlite3_column_int64(row, 0),
                     .signature = (guint64)sqlite3_column_int64(row, 1),
                     .problems = (guint32)sqlite3_column_int64(row, 2),
                     .settled = TRUE};
        g_hash_table_add(inbox->files, g_memdup2(&file, sizeof file));
    }
    return nt_spool_end(spool, error) ? g_steal_pointer(&inbox) : NULL;
}

void nt_inbox_free(NtInbox *inbox)
{
    nt_intake_free(inbox->intake);
    nt_holds_clear(&inbox->holds);
    g_hash_table_unref(inbox->files);
    g_free(inbox->trouble);
    g_string_free(inbox->problems, TRUE);
    g_ptr_array_unref(inbox->settled);
    g_clear_error(&inbox->error);
    g_free(inbox);
}

static File *find_file(NtInbox *inbox, const char *path)
{
    g_autoptr(GString) salted = g_string_new_len((char *)&inbox->path_salt, NT_DIGEST_BYTES);
    g_string_append(salted, inbox->folder->listed ? path : path + strlen(inbox->folder->path));
    NtDigest digest = nt_digest(nt_slice_of_buffer(salted));
    gint64 path_hash = (gint64)nt_load_be(digest.bytes, 8);
    File *file = g_hash_table_lookup(inbox->files, &path_hash);
    if (!file) {
        file = g_new0(File, 1);
        file->path_hash = path_hash;
        g_hash_table_add(inbox->files, file);
    }
    return file;
}

static void note_trouble(NtInbox *inbox, const char *message)
{
    if (!inbox->troubled)
        show_trouble(inbox, message);
    inbox->troubled = TRUE;
}

static gboolean is_unchanged(const char *path, const File *file)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 && nt_file_signature(&status) == file->signature;
}

static void explain(NtInbox *inbox, const NtInboxFile *place, gboolean refused)
{
    g_autoptr(GError) cause = NULL;
    if (!nt_refused_explain(place, refused, inbox->problems->str, &cause))
        nt_agent_log("cannot write what is wrong with a file: %s", cause->message);
}

static void settle(NtInbox *inbox, const NtInboxFile *place, File *file, guint64 problems)
{
    explain(inbox, place, FALSE);
    if (problems)
        nt_agent_log("%.*s (problems in this file: %" G_GUINT64_FORMAT ")",
                     (int)strcspn(inbox->problems->str, "\n"), inbox->problems->str, problems);
    file->problems = (guint32)MIN(problems, G_MAXUINT32);
    file->settled = TRUE;
    g_ptr_array_add(inbox->settled, file);
}

static void refuse(NtInbox *inbox, const NtInboxFile *place, File *file, const GError *reason)
{
    /* Records before the fault must be safe before their file leaves. */
    if (!nt_intake_commit(inbox->intake, &inbox->error) || !is_unchanged(place->path, file))
        return;
    g_autoptr(GError) cause = NULL;
    add_problem(inbox, reason->message);
    if (!place->inbox->reasons && nt_refused_move(place, inbox->problems->str, &cause)) {
        nt_agent_log("refused, and moved to the folder \"refused\": %s", reason->message);
        file->signature = 0;
        return;
    }
    if (cause)
        nt_agent_log("cannot move a refused file aside: %s", cause->message);
    nt_agent_log("refused, and left in place: %s", reason->message);
    explain(inbox, place, TRUE);
    file->settled = file->refused = TRUE;
}

static void read_file(NtInbox *inbox, const NtInboxFile *place, File *file, gboolean quiet)
{
    const char *path = place->path;
    g_autoptr(GError) cause = NULL;
    NtIntakeSummary summary;
    g_string_truncate(inbox->problems, 0);
    inbox->problem_count = 0;
    gint64 started_ms = nt_monotonic_ms();
    NtIntakeResult result =
        nt_intake_file(inbox->intake, path, place->rules, !quiet, &summary, &cause);
    gint64 took_ms = nt_monotonic_ms() - started_ms;
    inbox->reading_ms += took_ms;

    file->unreadable = result == NT_INTAKE_UNREADABLE && g_file_test(path, G_FILE_TEST_EXISTS);
    file->read = result != NT_INTAKE_UNREADABLE;
    file->unfinished = result != NT_INTAKE_READ || summary.read.unfinished || summary.read.problems;
    file->rest_until_ms = inbox->now_ms + MIN(REST_PER_READING * took_ms, inbox->folder->settle_ms);
    if (result == NT_INTAKE_FAILED) {
        inbox->error = g_steal_pointer(&cause);
    } else if (file->unreadable) {
        file->rest_until_ms = inbox->now_ms + UNREADABLE_REST_MS;
        note_trouble(inbox, cause->message);
    } else if (quiet && result == NT_INTAKE_REFUSED) {
        refuse(inbox, place, file, cause);
    } else if (quiet && result == NT_INTAKE_READ && is_unchanged(path, file)) {
        settle(inbox, place, file, summary.read.problems);
    }
}

/* Returns whether the file holds coverage back. */
static gboolean count_file(NtInbox *inbox, const File *file)
{
    NtInboxCounts *counts = &inbox->counts;
    if (file->refused) {
        counts->refused++;
        counts->refused_in_place++;
        return TRUE;
    }
    if (file->settled) {
        counts->partly_bad += file->problems > 0;
        counts->bad_records += file->problems;
        return file->problems > 0;
    }
    if (file->unreadable) {
        counts->unreadable++;
        inbox->troubled = TRUE;
        return TRUE;
    }
    counts->unfinished += file->signature && file->unfinished;
    return file->unfinished || !file->read;
}

static gboolean visit_file(const char *path, guint64 signature, gpointer user_data)
{
    NtInbox *inbox = user_data;
    g_autofree char *folder = g_path_get_dirname(path + strlen(inbox->folder->path));
    const NtRules *rules = nt_rules_find(&inbox->folder->rules, folder);
    if (nt_rules_ignore(rules, path))
        return TRUE;
    File *file = find_file(inbox, path);
    file->scan = inbox->scan;
    if (file->signature != signature) {
        file->signature = signature;
        /* A long scan must not count towards the quiet of a file that it meets late. */
        file->changed_ms = inbox->now_ms + nt_monotonic_ms() - inbox->started_ms;
        file->read = file->settled = file->refused = FALSE;
    }
    if (!file->settled && inbox->now_ms >= file->rest_until_ms) {
        gboolean quiet = inbox->now_ms - file->changed_ms >= inbox->folder->settle_ms &&
                         !nt_file_has_writer(path);
        if (quiet || !file->read)
            read_file(inbox, &(NtInboxFile){inbox->folder, rules, path, file->path_hash}, file,
                      quiet);
    }

    if (count_file(inbox, file))
        nt_holds_add_file(&inbox->holds, rules);
    if (!inbox->error && is_cancelled(inbox))
        g_set_error(&inbox->error, NT_ERROR, NT_ERROR_UNAVAILABLE, "stopped");
    return !inbox->error;
}

static void visit_unreadable(const char *path, const char *cause, gpointer user_data)
{
    NtInbox *inbox = user_data;
    const NtRules *top = &inbox->folder->rules;
    const NtRules *rules = nt_rules_find(top, path + strlen(inbox->folder->path));
    /* A rule that is listed earlier may claim a folder further down. */
    nt_holds_add_folder(&inbox->holds, top);
    inbox->counts.unreadable++;
    inbox->listing_failed = TRUE;
    g_autofree char *shown = nt_path_shown(rules, path);
    g_autofree char *message = g_strconcat(shown, ": ", cause, NULL);
    note_trouble(inbox, message);
}

static void hold_for_refused(const NtRules *rules, gpointer holds)
{
    nt_holds_add_file(holds, rules);
}

/* The plain inbox may be empty, unless it was on another kind of disk when last it was sound. */
static gboolean may_be_empty(const NtInbox *inbox)
{
    return !inbox->folder->listed &&
           (!inbox->recorded_disk_kind ||
            inbox->recorded_disk_kind == nt_disk_kind(inbox->folder->path));
}

static gboolean check_mounted(NtInbox *inbox)
{
    const char *path = inbox->folder->path;
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    if (listing && (g_dir_read_name(listing) || may_be_empty(inbox))) {
        if (!inbox->folder->listed)
            inbox->disk_kind = nt_disk_kind(path);
        return TRUE;
    }
    visit_unreadable(path,
                     listing ? "it is empty, like a share that is not mounted; if it is the right "
                               "folder, keep a file such as .keep in it"
                             : g_strerror(errno),
                     inbox);
    return FALSE;
}

static gboolean scan_folder(NtInbox *inbox, const NtInboxSettings *folder)
{
    inbox->folder = folder;
    if (!check_mounted(inbox))
        return TRUE;
    g_autofree char *refused = nt_refused_folder(folder);
    if (!nt_walk(folder->path, &(NtWalk){visit_file, visit_unreadable, refused, inbox}))
        return FALSE;
    inbox->counts.refused += nt_refused_count(folder, hold_for_refused, &inbox->holds);
    check_mounted(inbox); /* it may have gone meanwhile */
    return TRUE;
}

static gboolean forget_if_gone(gpointer key, gpointer value, gpointer user_data)
{
    (void)value;
    NtInbox *inbox = user_data;
    const File *file = key;
    if (file->scan == inbox->scan)
        return FALSE;
    nt_db_run(inbox->spool->db, "DELETE FROM files WHERE path_hash = ?", NT_INT(file->path_hash));
    return TRUE;
}

static gboolean is_gone(gpointer key, gpointer value, gpointer user_data)
{
    (void)value;
    return ((const File *)key)->scan != ((const NtInbox *)user_data)->scan;
}

/* This follows the commit of the blocks. If it is lost, the files are merely read again. */
static gboolean record_scan(NtInbox *inbox, GError **error)
{
    NtDb *db = inbox->spool->db;
    gboolean some_gone = !inbox->listing_failed && g_hash_table_find(inbox->files, is_gone, inbox);
    gboolean captured = nt_intake_has_devices(inbox->intake);
    g_autoptr(GPtrArray) released = nt_holds_list_released(&inbox->holds, db);
    if (!some_gone && !captured && !inbox->settled->len && !released->len &&
        inbox->disk_kind == inbox->recorded_disk_kind &&
        memcmp(&inbox->counts, &inbox->recorded_counts, sizeof inbox->counts) == 0)
        return nt_spool_end(inbox->spool, error);

    nt_db_begin_write(db);
    for (guint i = 0; i < inbox->settled->len; i++) {
        const File *file = inbox->settled->pdata[i];
        if (file->settled)
            nt_db_run(db, "INSERT OR REPLACE INTO files VALUES(?, ?, ?)", NT_INT(file->path_hash),
                      NT_INT(file->signature), NT_INT(file->problems));
    }
    if (some_gone)
        g_hash_table_foreach_remove(inbox->files, forget_if_gone, inbox);
    nt_inbox_counts_write(db, &inbox->counts);
    nt_intake_record_devices(inbox->intake, FALSE);
    g_autoptr(GPtrArray) complete = nt_holds_list_released(&inbox->holds, db);
    for (guint i = 0; i < complete->len; i++)
        nt_db_run(db, "UPDATE devices SET complete_ms = latest_ms WHERE name = ?",
                  NT_TEXT(complete->pdata[i]));
    nt_state_set(db, "inbox_disk_kind", NT_INT(inbox->disk_kind));
    inbox->recorded_disk_kind = inbox->disk_kind;
    inbox->recorded_counts = inbox->counts;
    return nt_spool_end(inbox->spool, error);
}

gboolean nt_inbox_scan(NtInbox *inbox, gint64 now_ms, NtScanResult *result, GError **error)
{
    inbox->scan++;
    inbox->now_ms = now_ms;
    inbox->started_ms = nt_monotonic_ms();
    inbox->reading_ms = 0;
    inbox->counts = (NtInboxCounts){0};
    nt_holds_reset(&inbox->holds);
    inbox->listing_failed = inbox->troubled = FALSE;
    g_ptr_array_set_size(inbox->settled, 0);

    const GPtrArray *folders = inbox->settings->inboxes;
    for (guint i = 0; i < folders->len; i++)
        if (!scan_folder(inbox, folders->pdata[i]))
            return nt_pass_on(TRUE, g_steal_pointer(&inbox->error), error);
    result->clean = !nt_holds_have(&inbox->holds, inbox->settings->name);

    gint64 walked_ms = nt_monotonic_ms();
    if (!nt_intake_commit(inbox->intake, error) || !record_scan(inbox, error))
        return FALSE;
    result->reading_ms = inbox->reading_ms + nt_monotonic_ms() - walked_ms;
    if (!inbox->troubled)
        show_trouble(inbox, NULL);
    return TRUE;
}
