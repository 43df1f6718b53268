#include "tools/cli/result.h"

#include "lib/base/error.h"
#include "tools/cli/evidence.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static char *take_option(NtRun *run, const char *name)
{
    char *value = g_strdup(nt_run_option(run, name));
    json_object_del(run->options, name);
    return value;
}

static gboolean write_fault(const NtResult *result, GError **error)
{
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: %s",
                   result->path ? result->path : "standard output", g_strerror(errno));
}

static const char *format_of_path(const char *path)
{
    if (!path)
        return "table";
    g_autofree char *name = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(name, ".json") || g_str_has_suffix(name, ".jsonl"))
        return "json";
    return g_str_has_suffix(name, ".xlsx") ? "xlsx" : "csv";
}

static gboolean redirect(NtResult *result, GError **error)
{
    struct stat status;
    int file;
    if (lstat(result->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file = open(result->path, O_WRONLY | O_TRUNC);
    } else {
        result->unfinished_path = g_strconcat(result->path, ".XXXXXX", NULL);
        file = g_mkstemp_full(result->unfinished_path, O_WRONLY, 0666);
    }
    return (file >= 0 && dup2(file, STDOUT_FILENO) >= 0 && close(file) == 0) ||
           write_fault(result, error);
}

gboolean nt_result_open(NtResult *result, NtRun *run, GError **error)
{
    g_autofree char *asked = take_option(run, "format");
    *result = (NtResult){.run = run,
                         .path = take_option(run, "output"),
                         .manifest_path = take_option(run, "manifest")};
    const char *format = asked ? asked : format_of_path(result->path);
    result->is_workbook = g_ascii_strcasecmp(format, "xlsx") == 0;
    if (result->is_workbook && !result->path)
        return nt_fail(error, NT_ERROR_INVALID, "a workbook needs --output FILE");
    if (!result->is_workbook && !nt_format_parse(format, &run->format, NULL))
        return nt_fail(error, NT_ERROR_INVALID,
                       "format \"%s\" is not one of table, csv, json, xlsx", format);
    if (result->manifest_path && !result->is_workbook && run->format == NT_FORMAT_TABLE)
        return nt_fail(error, NT_ERROR_INVALID,
                       "--manifest needs --output FILE, or --format csv or json");
    return !result->path || redirect(result, error);
}

gboolean nt_result_write(const NtResult *result, NtSlice bytes, GError **error)
{
    return fwrite(bytes.data, 1, bytes.len, stdout) == bytes.len || write_fault(result, error);
}

gboolean nt_result_finish(NtResult *result, GError **error)
{
    if (fflush(stdout) != 0 ||
        (result->unfinished_path && rename(result->unfinished_path, result->path) != 0))
        return write_fault(result, error);
    g_clear_pointer(&result->unfinished_path, g_free);
    return TRUE;
}

void nt_result_clear(NtResult *result)
{
    if (result->unfinished_path)
        unlink(result->unfinished_path);
    g_free(result->unfinished_path);
    g_free(result->path);
    g_free(result->manifest_path);
}

void nt_lookup_report(NtRun *run, const json_t *counts)
{
    long possible = (long)nt_json_int(counts, "possible");
    long different = (long)nt_json_int(counts, "different");
    if (nt_json_text(counts, "skipped"))
        g_printerr("%s", nt_json_text(counts, "skipped"));
    g_printerr("%ld found, %ld not found, %ld invalid\n", (long)nt_json_int(counts, "found"),
               (long)nt_json_int(counts, "not_found"), (long)nt_json_int(counts, "invalid"));
    if (possible)
        g_printerr("Possible sightings, not counted as found: %ld\n", possible);
    if (different)
        g_printerr("Sightings with another currency or value, not counted as found: %ld\n",
                   different);
    if (nt_json_int(counts, "not_found"))
        nt_evidence_print(counts);
    if (nt_json_int(counts, "found") == 0)
        run->status = NT_EXIT_NOTHING_FOUND;
}
