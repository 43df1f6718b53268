#include "lib/block/receipt.h"

#include "lib/base/error.h"
#include "lib/base/json.h"
#include "lib/note/normal.h"

static void clear_progress(gpointer progress)
{
    g_free(((NtDeviceProgress *)progress)->device);
}

NtReport *nt_report_new(void)
{
    NtReport *report = g_new0(NtReport, 1);
    report->heartbeat.devices = g_array_new(FALSE, TRUE, sizeof(NtDeviceProgress));
    g_array_set_clear_func(report->heartbeat.devices, clear_progress);
    return report;
}

void nt_report_free(NtReport *report)
{
    g_array_unref(report->heartbeat.devices);
    g_free(report);
}

static json_t *encode_heartbeat(const NtHeartbeat *beat)
{
    json_t *devices = json_object();
    for (guint i = 0; i < beat->devices->len; i++) {
        const NtDeviceProgress *progress = &g_array_index(beat->devices, NtDeviceProgress, i);
        json_object_set_new(devices, progress->device, json_integer(progress->complete_through_ms));
    }
    return json_pack("{sI sI sI sI sI sI sI so}", "echo", (json_int_t)beat->echo_ms, "clock",
                     (json_int_t)beat->clock_ms, "highest", (json_int_t)beat->highest,
                     "backlog_blocks", (json_int_t)beat->backlog_blocks, "backlog_records",
                     (json_int_t)beat->backlog_records, "files_refused",
                     (json_int_t)beat->files_refused, "covered", (json_int_t)beat->covered_number,
                     "devices", devices);
}

GBytes *nt_report_encode(const NtReport *report)
{
    guint8 nonce[16];
    nt_random_bytes(nonce, sizeof nonce);
    g_autoptr(json_t) json = json_pack("{sI so}", "from", (json_int_t)report->from, "nonce",
                                       nt_json_hex(nonce, sizeof nonce));
    if (report->has_heartbeat)
        json_object_set_new(json, "heartbeat", encode_heartbeat(&report->heartbeat));
    return nt_json_bytes(json);
}

static guint64 count_of(const json_t *object, const char *key)
{
    return (guint64)MAX(nt_json_int(object, key), 0);
}

static gint64 time_of(const json_t *value)
{
    return CLAMP(json_integer_value(value), 0, NT_TIME_MAX);
}

static gboolean decode_heartbeat(json_t *json, NtHeartbeat *beat, GError **error)
{
    beat->echo_ms = time_of(json_object_get(json, "echo"));
    beat->clock_ms = time_of(json_object_get(json, "clock"));
    beat->highest = count_of(json, "highest");
    beat->backlog_blocks = count_of(json, "backlog_blocks");
    beat->backlog_records = count_of(json, "backlog_records");
    beat->files_refused = count_of(json, "files_refused");
    beat->covered_number = count_of(json, "covered");

    json_t *devices = json_object_get(json, "devices"), *through;
    if (json_object_size(devices) > NT_HEARTBEAT_DEVICES_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "a heartbeat names at most %d devices",
                       NT_HEARTBEAT_DEVICES_MAX);
    const char *device;
    json_object_foreach (devices, device, through) {
        if (!*device || !nt_text_is_normal(NT_TEXT_DEVICE, nt_slice_of_text(device)))
            return nt_fail(error, NT_ERROR_INVALID, "a heartbeat names a malformed device");
        NtDeviceProgress progress = {g_strdup(device), time_of(through)};
        g_array_append_val(beat->devices, progress);
    }
    return TRUE;
}

NtReport *nt_report_decode(NtSlice content, GError **error)
{
    g_autoptr(json_t) json = nt_json_parse(content, error);
    if (!json)
        return NULL;
    g_autoptr(NtReport) report = nt_report_new();
    report->from = count_of(json, "from");
    json_t *heartbeat = json_object_get(json, "heartbeat");
    report->has_heartbeat = json_is_object(heartbeat);
    if (report->has_heartbeat && !decode_heartbeat(heartbeat, &report->heartbeat, error))
        return NULL;
    return g_steal_pointer(&report);
}

static void clear_entry(gpointer entry)
{
    g_free(((NtReceiptEntry *)entry)->set_aside_reason);
}

NtReceipt *nt_receipt_new(void)
{
    NtReceipt *receipt = g_new0(NtReceipt, 1);
    receipt->entries = g_array_new(FALSE, TRUE, sizeof(NtReceiptEntry));
    g_array_set_clear_func(receipt->entries, clear_entry);
    return receipt;
}

void nt_receipt_free(NtReceipt *receipt)
{
    g_array_unref(receipt->entries);
    g_free(receipt);
}

GBytes *nt_receipt_encode(const NtReceipt *receipt)
{
    json_t *blocks = json_array();
    for (guint i = 0; i < receipt->entries->len; i++) {
        const NtReceiptEntry *entry = &g_array_index(receipt->entries, NtReceiptEntry, i);
        json_t *block = json_pack("[Io]", (json_int_t)entry->number,
                                  nt_json_hex(&entry->digest, sizeof entry->digest));
        if (entry->set_aside_reason)
            json_array_append_new(block, nt_json_string(entry->set_aside_reason));
        json_array_append_new(blocks, block);
    }
    g_autoptr(json_t) json =
        json_pack("{so sI so sb}", "report", nt_json_hex(&receipt->report_digest, sizeof(NtDigest)),
                  "time", (json_int_t)receipt->sink_ms, "blocks", blocks, "more", receipt->more);
    if (receipt->watch_edition)
        json_object_set_new(json, "watchlist", json_integer(receipt->watch_edition));
    return nt_json_bytes(json);
}

static gboolean decode_entries(const json_t *blocks, GArray *entries)
{
    for (gsize i = 0; i < json_array_size(blocks); i++) {
        const json_t *block = json_array_get(blocks, i), *reason = json_array_get(block, 2);
        gint64 number = json_integer_value(json_array_get(block, 0));
        NtReceiptEntry entry = {.number = (guint64)number};
        if (number <= 0 || (reason && !json_is_string(reason)) ||
            !nt_unhex(json_string_value(json_array_get(block, 1)), &entry.digest, sizeof(NtDigest)))
            return FALSE;
        entry.set_aside_reason = g_strdup(json_string_value(reason));
        g_array_append_val(entries, entry);
    }
    return json_is_array(blocks);
}

NtReceipt *nt_receipt_decode(NtSlice content, GError **error)
{
    g_autoptr(json_t) json = nt_json_parse(content, error);
    if (!json)
        return NULL;
    g_autoptr(NtReceipt) receipt = nt_receipt_new();
    receipt->sink_ms = nt_json_int(json, "time");
    receipt->watch_edition = nt_json_int(json, "watchlist");
    receipt->more = nt_json_true(json, "more");
    if (!nt_unhex(nt_json_text(json, "report"), &receipt->report_digest, sizeof(NtDigest)) ||
        !decode_entries(json_object_get(json, "blocks"), receipt->entries)) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "the receipt is malformed");
        return NULL;
    }
    return g_steal_pointer(&receipt);
}
