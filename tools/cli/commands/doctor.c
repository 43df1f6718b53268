/* Tries each hop in turn, and stops at the first that fails. */
#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/devices_url.h"
#include "tools/cli/listing.h"

enum {
    TIMEOUT_SECONDS_MAX = 600,
    REPLY_BYTES_MAX = 4 * 1024 * 1024,
    POLL_US = 100 * 1000,
};

typedef struct {
    NtRun *run;
    guint64 timeout_s;
    NtHttp *device; /* as a device has it, with no login */
    json_t *issued; /* the sink's answer with the probe */
    GBytes *probe;
    char *devices_url;
    gboolean has_flume;
    GString *detail; /* of the hop being tried */
} Doctor;

G_GNUC_PRINTF(3, 4) static gboolean say(Doctor *doctor, gboolean works, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(doctor->detail, format, arguments);
    va_end(arguments);
    return works;
}

/* A request that takes too long is left running, which is harmless since no hop follows it. */
static NtReply *await_reply(const Doctor *doctor, NtHttp *http)
{
    return nt_http_wait(http, (int)doctor->timeout_s * 1000);
}

static NtReply *ask_sink(const Doctor *doctor, const char *path, GBytes *body)
{
    nt_client_start(doctor->run->client, path, NULL, body, NULL);
    return await_reply(doctor, doctor->run->client->http);
}

static NtReply *ask_as_device(const Doctor *doctor, const char *path, GBytes *body)
{
    g_autofree char *url =
        g_strconcat(doctor->devices_url, path + g_str_has_suffix(doctor->devices_url, "/"), NULL);
    nt_http_start(doctor->device, url, "application/octet-stream", body, NULL);
    return await_reply(doctor, doctor->device);
}

static NtReply *ask_after_probe(const Doctor *doctor)
{
    g_autofree char *path =
        g_strconcat("/healthz?probe=", nt_json_text(doctor->issued, "probe"), NULL);
    return ask_as_device(doctor, path, NULL);
}

/* 0 if no answer came. */
static long status_of(const NtReply *reply)
{
    return reply && !reply->error ? reply->status : 0;
}

/* NULL unless the body is a JSON object with that member, as only a sink's is. */
static json_t *answer_with(const NtReply *reply, const char *member)
{
    g_autoptr(json_t) answer =
        status_of(reply) ? nt_json_parse(nt_slice_of_buffer(reply->body), NULL) : NULL;
    return json_object_get(answer, member) ? g_steal_pointer(&answer) : NULL;
}

static gboolean has_member(const NtReply *reply, const char *member)
{
    g_autoptr(json_t) answer = answer_with(reply, member);
    return answer != NULL;
}

static gboolean blame(Doctor *doctor, const NtReply *reply, const char *likely_cause)
{
    g_autoptr(GError) fault = NULL;
    if (!reply)
        return say(doctor, FALSE, "%s: no answer within %d s", likely_cause,
                   (int)doctor->timeout_s);
    return say(doctor, FALSE, "%s: %s", likely_cause,
               nt_reply_check(reply, &fault) ? "the answer is not a sink's" : fault->message);
}

/* A path that no sink has is refused without a look at the store. */
static gboolean try_sink(Doctor *doctor)
{
    g_autoptr(NtReply) reply = ask_sink(doctor, "/v1/", NULL);
    if (has_member(reply, "error"))
        return say(doctor, TRUE, "%s answers", doctor->run->client->url);
    return blame(doctor, reply,
                 status_of(reply) ? "the client's url does not lead to a sink's API"
                                  : "the sink is down, or the client's url or ca_file is wrong");
}

static gboolean try_store(Doctor *doctor)
{
    g_autoptr(NtReply) reply = ask_sink(doctor, "/healthz", NULL);
    if (status_of(reply) == 200)
        return say(doctor, TRUE, "it takes a write");
    return blame(doctor, reply, "HBase or its gateway is down, or the embedded store's disk fails");
}

static gboolean try_login(Doctor *doctor)
{
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    g_autoptr(NtReply) reply = ask_sink(doctor, "/v1/probes", nothing);
    doctor->issued = answer_with(reply, "probe");
    const char *text = nt_json_text(doctor->issued, "probe");
    gsize len = text ? strlen(text) / 2 : 0;
    g_autofree guint8 *bytes = g_malloc(len);
    if (!len || !nt_unhex(text, bytes, len))
        return blame(doctor, reply,
                     status_of(reply) == 401 || status_of(reply) == 403
                         ? "token_file needs an administrator's token, from \"notetrail login\""
                         : "the sink gives no probe");
    doctor->probe = g_bytes_new(bytes, len);
    g_autoptr(GError) fault = NULL;
    if (!(doctor->devices_url = nt_devices_url(doctor->run, doctor->issued, &fault)))
        return say(doctor, FALSE, "%s", fault->message);
    doctor->has_flume = nt_json_int(doctor->issued, "flume_port") != 0;
    return say(doctor, TRUE, "the sink signed a probe");
}

/* No probe is posted before this has passed, since a sink with another key would set it aside. */
static gboolean try_address(Doctor *doctor)
{
    g_autoptr(NtReply) reply = ask_after_probe(doctor);
    say(doctor, TRUE, "%s ", doctor->devices_url);
    if (has_member(reply, "probe_stored"))
        return say(doctor, TRUE, "leads to a sink with the same key");
    switch (status_of(reply)) {
    case 0:
        return blame(doctor, reply, "is down or blocked, or its certificate is not trusted");
    case 403:
        return blame(doctor, reply, "leads to a sink with another key_file");
    case 502:
    case 503:
    case 504:
        return blame(doctor, reply, "cannot reach a working sink");
    default:
        return blame(doctor, reply, "does not pass /healthz to a sink");
    }
}

static gboolean post_probe(Doctor *doctor)
{
    g_autoptr(NtReply) reply = ask_as_device(doctor, "/v1/blocks?agent=doctor", doctor->probe);
    if (status_of(reply) == 200)
        return say(doctor, TRUE, "the probe was accepted");
    if (has_member(reply, "error"))
        return blame(doctor, reply, "the sink refuses the probe");
    switch (status_of(reply)) {
    case 0:
    case 504:
        return blame(doctor, reply, doctor->has_flume ? "Flume hangs" : "intake is stalled");
    case 502:
        return blame(doctor, reply, "Flume is down, or nginx has the wrong port for it");
    case 500:
    case 503:
        return blame(doctor, reply, "Flume's channel is full or broken");
    default:
        return blame(doctor, reply, "/v1/blocks is not set up to take blocks");
    }
}

static gboolean await_probe(Doctor *doctor)
{
    gint64 deadline_ms = nt_monotonic_ms() + (gint64)doctor->timeout_s * 1000;
    for (;; g_usleep(POLL_US)) {
        g_autoptr(NtReply) reply = ask_after_probe(doctor);
        g_autoptr(json_t) answer = answer_with(reply, "probe_stored");
        if (!answer)
            return blame(doctor, reply, "the sink or its store failed meanwhile");
        if (nt_json_true(answer, "probe_stored"))
            return say(doctor, TRUE, "a sink stored the probe");
        if (nt_monotonic_ms() < deadline_ms)
            continue;
        say(doctor, FALSE, "the probe was not stored within %d s: ", (int)doctor->timeout_s);
        if (!doctor->has_flume)
            return say(doctor, FALSE,
                       "/v1/blocks leads elsewhere, and this sink has no flume group");
        if (nt_json_true(answer, "flume_delivers"))
            return say(doctor, FALSE, "Flume delivers, but has a backlog");
        return say(doctor, FALSE, "Flume does not deliver to the sink's flume.port, %d",
                   (int)nt_json_int(doctor->issued, "flume_port"));
    }
}

/* Only an agent can sign a report, so a sink's refusal is the proof that reports reach one. */
static gboolean try_receipts(Doctor *doctor)
{
    g_autoptr(NtReply) reply = ask_as_device(doctor, "/v1/receipts?agent=doctor", doctor->probe);
    if (status_of(reply) == 400 && has_member(reply, "error"))
        return say(doctor, TRUE, "requests for receipts reach a sink");
    return blame(doctor, reply, "/v1/receipts does not lead to a sink");
}

static const struct {
    const char *name, *name_with_flume;
    gboolean (*try)(Doctor *doctor);
} hops[] = {
    {"sink", "sink", try_sink},
    {"store", "store", try_store},
    {"login", "login", try_login},
    {"address", "nginx", try_address},
    {"intake", "flume", post_probe},
    {"delivery", "delivery", await_probe},
    {"receipts", "receipts", try_receipts},
};

/* Returns the name of the hop that failed, or NULL. */
static const char *try_hops(Doctor *doctor, GString *out)
{
    static const char *const columns[] = {"hop", "state", "milliseconds", "detail", NULL};
    NtFormat format = doctor->run->format == NT_FORMAT_CSV ? NT_FORMAT_CSV : NT_FORMAT_JSON;
    NtRows rows = nt_rows_start(out, format, columns);
    for (guint i = 0; i < G_N_ELEMENTS(hops); i++) {
        const char *name = doctor->has_flume ? hops[i].name_with_flume : hops[i].name;
        gint64 began_ms = nt_monotonic_ms();
        g_string_truncate(doctor->detail, 0);
        gboolean works = hops[i].try(doctor);
        g_autofree char *detail = g_utf8_make_valid(doctor->detail->str, -1);
        nt_rows_string(&rows, name);
        nt_rows_string(&rows, works ? "ok" : "failed");
        nt_rows_int(&rows, nt_monotonic_ms() - began_ms);
        nt_rows_string(&rows, detail);
        if (!works)
            return name;
    }
    return NULL;
}

static gboolean examine(NtRun *run, GError **error)
{
    const char *url = nt_run_option(run, "url"), *timeout = nt_run_option(run, "timeout");
    Doctor doctor = {.run = run, .timeout_s = 20};
    if (timeout &&
        !g_ascii_string_to_unsigned(timeout, 10, 1, TIMEOUT_SECONDS_MAX, &doctor.timeout_s, NULL))
        return nt_fail(error, NT_ERROR_INVALID, "--timeout takes 1 to %d seconds",
                       TIMEOUT_SECONDS_MAX);
    if (url && !nt_http_url_check(url, TRUE, error))
        return FALSE;
    g_autoptr(NtHttp) device = doctor.device = nt_http_new(
        &(NtHttpOptions){.ca_file = run->client->ca_file, .reply_bytes_max = REPLY_BYTES_MAX});
    g_autoptr(GString) detail = doctor.detail = g_string_new(NULL), rows = g_string_new(NULL);
    const char *failed = try_hops(&doctor, rows);
    json_decref(doctor.issued);
    g_bytes_unref(doctor.probe);
    g_free(doctor.devices_url);

    if (!nt_listing_print(run, &(NtReply){.body = rows}, error))
        return FALSE;
    if (failed)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the path fails at \"%s\"", failed);
    g_printerr("The whole path works.\n");
    return TRUE;
}

const NtCommand nt_command_doctor = {
    .name = "doctor",
    .arguments = "",
    .summary = "Send a probe down the devices' path, and say which hop fails",
    .details = "The probe holds no records. It exits with 2 if a hop fails.",
    .run = examine,
    .options = {{"url", "URL", "Where devices send (the sink, or the nginx before Flume)"},
                {"timeout", "SECONDS", "How long to wait for each hop (20)"}},
    .lists = TRUE,
    .without_login = TRUE,
};
