#include "sink/service/check.h"

#include "lib/base/error.h"
#include "lib/service/files.h"
#include "lib/store/hbase/probe.h"
#include "lib/table/registry.h"
#include "lib/table/tables.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* A sink that root once ran leaves files that its own user cannot open. */
static gboolean check_files_in(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_str_equal(name, "lost+found") && !nt_file_check_if_there(path, error))
            return FALSE;
    }
    return TRUE;
}

gboolean nt_sink_check_files(const NtSinkConfig *config, GError **error)
{
    GError *fault = NULL;
    if (!config->on_hbase && nt_folder_check_or_makeable(config->embedded.path, &fault))
        check_files_in(config->embedded.path, &fault);
    nt_config_reject_error(config->file, "store.path", &fault);
    if (config->webhook_ca_file)
        nt_authorities_check(config->webhook_ca_file, &fault);
    nt_config_reject_error(config->file, "webhook.ca_file", &fault);
    return nt_config_finish(config->file, error);
}

void nt_sink_warn_of_certificate(const NtSinkConfig *config)
{
    g_autoptr(GError) fault = NULL;
    if (config->tls && !nt_tls_identity_check_dates(config->tls, &fault))
        g_warning("%s: %s", config->tls_certificate, fault->message);
}

static gboolean try_folder(const char *store, GError **error)
{
    g_autofree char *folder = nt_nearest_existing(store);
    g_autofree char *path = g_build_filename(folder, "check-XXXXXX", NULL);
    int fd = g_mkstemp(path);
    gboolean synced =
        (fd >= 0 && g_unlink(path) == 0 && write(fd, "", 1) == 1 && g_fsync(fd) == 0) ||
        nt_fail(error, NT_ERROR_UNAVAILABLE, "store %s: %s", store, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    if (synced)
        g_print("store %s: its disk takes a synced write%s\n", store,
                g_str_equal(folder, store) ? "" : "; the sink will make the folder");
    return synced;
}

static gboolean check_format(const NtSinkConfig *config, GError **error)
{
    g_autoptr(NtStore) store = nt_hbase_open(&config->hbase, config->scheme, error);
    g_autoptr(json_t) format = NULL;
    if (!store || !nt_registry_get(store, NT_KIND_FORMAT, NULL, &format, error))
        return FALSE;
    if (!format)
        return TRUE;
    const char *stored = nt_json_text(format, "row_key");
    if (!stored || nt_json_int(format, "version") != NT_STORE_FORMAT_VERSION)
        nt_config_reject(config->file, "store.hbase.namespace", "another release wrote its tables");
    else if (!g_str_equal(stored, nt_key_scheme_names[config->scheme]))
        nt_config_reject(config->file, "store.row_key", "the store has %s row keys", stored);
    return nt_config_finish(config->file, error);
}

static gboolean try_hbase(const NtSinkConfig *config, GError **error)
{
    static const char *const findings[] = {
        [NT_HBASE_NO_NAMESPACE] = "is not there; the sink will create it, as a new store",
        [NT_HBASE_TABLES_MISSING] = "lacks tables; the sink will create them",
        [NT_HBASE_COMPLETE] = "has every table",
    };
    const NtHbaseOptions *hbase = &config->hbase;
    NtHbaseContents contents;
    if (!nt_hbase_probe(hbase, &contents, error) ||
        (contents == NT_HBASE_COMPLETE && !check_format(config, error)))
        return FALSE;
    g_print("HBase gateway %s:%u answers, and the namespace %s %s\n", hbase->host, hbase->port,
            hbase->namespace_name, findings[contents]);
    return TRUE;
}

gboolean nt_sink_check_store(const NtSinkConfig *config, GError **error)
{
    return config->on_hbase ? try_hbase(config, error) : try_folder(config->embedded.path, error);
}
