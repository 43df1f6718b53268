#include "lib/base/error.h"
#include "lib/block/envelope.h"
#include "lib/block/payload.h"
#include "lib/write/sighting.h"
#include "sink/api/routes.h"
#include "sink/intake/replay.h"

static gboolean answer_list(NtCall *call, GError **error)
{
    static const char *const columns[] = {"time", "id", "agent", "signed", "bytes", "reason", NULL};
    g_autoptr(json_t) all = nt_registry_list(call->sink->tables->store, NT_KIND_SET_ASIDE, error);
    return all && nt_call_answer_entries(call, columns, all, error);
}

static json_t *named_facts(NtCall *call, GError **error)
{
    const char *id = nt_call_required(call, "id", error);
    json_t *facts = NULL;
    if (id && nt_registry_get(call->sink->tables->store, NT_KIND_SET_ASIDE, id, &facts, error) &&
        !facts)
        g_set_error(error, NT_ERROR, NT_ERROR_NOT_FOUND, "no event is set aside as \"%.60s\"", id);
    return facts;
}

/* Its facts go into the summary. */
static GBytes *named_event(NtCall *call, GError **error)
{
    g_autoptr(json_t) facts = named_facts(call, error);
    if (!facts)
        return NULL;
    json_object_del(facts, "devices");
    json_object_update(call->summary, facts);
    return nt_set_aside_event(call->sink->set_aside, nt_json_text(facts, "id"), error);
}

static gboolean answer_bytes(NtCall *call, GError **error)
{
    g_autoptr(GBytes) event = named_event(call, error);
    if (!event)
        return FALSE;
    call->content_type = "application/octet-stream";
    nt_put_slice(call->answer, nt_slice_of_bytes(event));
    return TRUE;
}

/* Fails where the event stops making sense. */
static gboolean put_records(NtCall *call, NtSlice event, GError **error)
{
    NtEnvelope block;
    NtUnpacker records;
    if (!nt_envelope_open(event, NT_ENVELOPE_BLOCK, &block, error))
        return FALSE;
    json_object_set_new(call->summary, "stream", nt_json_hex(&block.stream, sizeof block.stream));
    nt_call_summarise(call, "number", (gint64)block.number);
    g_autoptr(GBytes) packed = nt_payload_open(block.content, &records, error);
    while (packed) {
        g_autoptr(GError) fault = NULL;
        NtUnpacked next = nt_unpacker_next(&records, &fault);
        if (next == NT_UNPACKED_END)
            return TRUE;
        if (fault)
            g_prefix_error(&fault, "record %" G_GUINT64_FORMAT ": ", call->rows.count + 1);
        if (next == NT_UNPACKED_DAMAGED)
            return nt_pass_on(TRUE, g_steal_pointer(&fault), error);
        if (fault)
            nt_rows_no_sighting(&call->rows, nt_slice(NULL, 0), NT_MATCH_INVALID, fault->message);
        else
            nt_rows_sighting(&call->rows, &records.record, NT_MATCH_EXACT, NULL);
        nt_call_relieve(call);
    }
    return FALSE;
}

static gboolean answer_records(NtCall *call, GError **error)
{
    g_autoptr(GBytes) event = named_event(call, error);
    g_autoptr(GError) fault = NULL;
    if (!event || !nt_call_start_rows(call, nt_sighting_columns, error))
        return FALSE;
    if (!put_records(call, nt_slice_of_bytes(event), &fault))
        json_object_set_new(call->summary, "breaks", nt_json_string(fault->message));
    return TRUE;
}

static gboolean answer_replay(NtCall *call, GError **error)
{
    gboolean all = FALSE;
    if (!nt_call_flag(call, "all", &all, error))
        return FALSE;
    if (all == (nt_call_text(call, "id") != NULL))
        return nt_fail(error, NT_ERROR_INVALID, "name either one id or all");
    g_autoptr(json_t) events =
        all ? nt_registry_list(call->sink->tables->store, NT_KIND_SET_ASIDE, error)
            : json_pack("[o]", named_facts(call, error));
    gint64 stored = 0;
    if (!events || !nt_replay(call->sink, events, &stored, error))
        return FALSE;
    if (!all && !stored) {
        g_autoptr(json_t) facts = named_facts(call, error);
        return facts && nt_fail(error, NT_ERROR_CONFLICT, "it stays set aside: %s",
                                nt_json_text(facts, "reason"));
    }
    gint64 left = (gint64)json_array_size(events) - stored;
    nt_call_summarise(call, "stored", stored);
    nt_call_summarise(call, "left", left);
    return nt_call_say(call, "%ld stored, %ld still set aside.", (long)stored, (long)left);
}

static gboolean answer_discard(NtCall *call, GError **error)
{
    g_autoptr(json_t) facts = named_facts(call, error);
    if (!facts)
        return FALSE;
    nt_call_note(call, "event", json_incref(facts));
    return nt_set_aside_remove(call->sink->set_aside, nt_json_text(facts, "id"), error) &&
           nt_call_say(call, "Discarded %s.", nt_json_text(facts, "id"));
}

const NtRoute nt_set_aside_routes[] = {
    {"GET", "/v1/set-aside", NT_ROLE_ADMINISTRATOR, answer_list, "format", 0},
    {"GET", "/v1/set-aside/records", NT_ROLE_ADMINISTRATOR, answer_records, "id format", 0},
    {"GET", "/v1/set-aside/bytes", NT_ROLE_ADMINISTRATOR, answer_bytes, "id", 0},
    {"POST", "/v1/set-aside/replay", NT_ROLE_ADMINISTRATOR, answer_replay, "id all", 0},
    {"POST", "/v1/set-aside/discard", NT_ROLE_ADMINISTRATOR, answer_discard, "id", 0},
    {0},
};
