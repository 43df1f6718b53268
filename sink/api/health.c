/* What watches a sink: health checks, Prometheus and `notetrail doctor`. */
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "sink/api/routes.h"
#include "sink/http/scrape.h"
#include "sink/intake/probe.h"
#include "sink/shared/meters.h"
#include "sink/work/survey.h"

enum {
    FLUME_BUSY_MS = 2000,
};

/* The probe is its own credential, so that no login need be sent to the devices' address. */
static gboolean describe_probe(NtSink *sink, const char *text, json_t *answer, GError **error)
{
    NtProbe probe;
    gboolean stored;
    if (!nt_unhex(text, &probe, sizeof probe) ||
        !nt_probe_open(nt_slice(&probe, sizeof probe), &sink->config->key))
        return nt_fail(error, NT_ERROR_DENIED, "the probe is not signed with this sink's key");
    if (!nt_probe_is_stored(&probe, sink->tables->store, &stored, error))
        return FALSE;
    gint64 batch_ms = sink->meters->flume_batch_ms;
    json_object_update_new(answer,
                           json_pack("{sb sb}", "probe_stored", stored, "flume_delivers",
                                     batch_ms && nt_monotonic_ms() - batch_ms < FLUME_BUSY_MS));
    return TRUE;
}

static gboolean answer_health(NtCall *call, GError **error)
{
    const char *probe = nt_call_text(call, "probe");
    g_autoptr(json_t) answer = json_pack("{ss}", "status", "ok");
    if (!nt_sink_check_writable(call->sink, error) ||
        (probe && !describe_probe(call->sink, probe, answer, error)))
        return FALSE;
    nt_call_answer_json(call, answer);
    return TRUE;
}

static gboolean answer_metrics(NtCall *call, GError **error G_GNUC_UNUSED)
{
    call->content_type = NT_METRICS_MEDIA_TYPE;
    nt_meters_write(call->sink, call->answer);
    nt_worker_wake(call->sink, &nt_survey_work);
    return TRUE;
}

static gboolean answer_new_probe(NtCall *call, GError **error G_GNUC_UNUSED)
{
    const NtSinkConfig *config = call->sink->config;
    NtProbe probe = nt_probe_new(&config->key);
    g_autoptr(json_t) answer =
        json_pack("{so ss* si si}", "probe", nt_json_hex(&probe, sizeof probe), "devices_url",
                  config->devices_url, "devices_port", config->devices_port, "flume_port",
                  config->flume_port);
    nt_call_answer_json(call, answer);
    return TRUE;
}

const NtRoute nt_health_routes[] = {
    {"GET", "/healthz", NT_ROLE_NOBODY, answer_health, "probe", 0},
    {"GET", NT_METRICS_PATH, NT_ROLE_NOBODY, answer_metrics, "", 0},
    {"POST", "/v1/probes", NT_ROLE_ADMINISTRATOR, answer_new_probe, "", 0},
    {0},
};
