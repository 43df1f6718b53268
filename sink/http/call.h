/* One API request and its answer, as a handler sees them. */
#pragma once

#include "lib/write/rows.h"
#include "sink/access/users.h"
#include "sink/shared/sink.h"

#include <stdio.h>

typedef struct NtCall NtCall;

typedef struct {
    const char *method;
    const char *path; /* a last "*" stands for any rest */
    NtRole role;
    /* On failure, the answer so far is dropped and the error's code gives the status. */
    gboolean (*handle)(NtCall *call, GError **error);
    const char *parameters; /* the query parameters that it takes, separated by spaces */
    gsize body_bytes_max;
} NtRoute;

struct NtCall {
    NtSink *sink;
    const NtRoute *route;
    const char *path;
    json_t *user;       /* NULL where the route needs no login */
    json_t *parameters; /* name to UTF-8 text */
    GString *body;
    NtAtlas *atlas;    /* see nt_call_atlas() */
    char address[48];  /* the peer's */
    const char *proof; /* see sink/http/session.h; NULL if the request has none */
    const char *token; /* that named the user */

    gboolean is_audited;
    gboolean body_is_secret; /* a handler sets it to keep the body's digest out of the audit log */
    json_t *facts;           /* for the audit log */

    const char *content_type;
    json_t *headers; /* further ones, name to text */
    json_t *summary; /* sent as the Notetrail-Summary header, unless it stays empty */
    GString *answer;
    /* An answer is complete before it is sent, so that a fault is never a short result. */
    FILE *overflow;
    int overflow_errno;
    NtRows rows;
};

NtCall *nt_call_new(NtSink *sink);
void nt_call_free(NtCall *call);

/* NULL if the parameter is absent. */
const char *nt_call_text(const NtCall *call, const char *name);
const char *nt_call_required(const NtCall *call, const char *name, GError **error);
/* Each leaves `*value` alone if the parameter is absent. */
gboolean nt_call_flag(const NtCall *call, const char *name, gboolean *value, GError **error);
gboolean nt_call_number(const NtCall *call, const char *name, guint64 min, guint64 max,
                        guint64 *value, GError **error);

enum {
    NT_SECRET_BODY_BYTES_MAX = 16 * 1024
};
/* The body as a new JSON object, empty if there is none. Its digest stays out of the audit log. The
 * caller frees the result. */
json_t *nt_call_secret_body(NtCall *call, GError **error);

void nt_call_answer_json(NtCall *call, const json_t *value);
/* Answers with the summary so far and a "message" for people. Returns TRUE. */
gboolean nt_call_say(NtCall *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Starts `call->rows` in the format that the `format` parameter names. */
gboolean nt_call_start_rows(NtCall *call, const char *const *columns, GError **error);
/* Writes an instant in the sink's zone, or an empty cell for 0. */
void nt_call_put_time(NtCall *call, gint64 time_ms);
/* Writes a JSON value as a cell. An array or object becomes its JSON text. */
void nt_call_put_value(NtCall *call, const json_t *value);
/* Answers with a row for each object of `entries`, ordered by the first column. A column named
 * "time", "created" or "expires" holds an instant. */
gboolean nt_call_answer_entries(NtCall *call, const char *const *columns, const json_t *entries,
                                GError **error);
/* Call it between rows: it moves a large answer out of memory. */
void nt_call_relieve(NtCall *call);
void nt_call_summarise(NtCall *call, const char *name, gint64 count);
/* Adds a fact, which it takes, to the call's entry in the audit log. A route that needs a login is
 * always logged; this makes any other so. */
void nt_call_note(NtCall *call, const char *name, json_t *fact);

/* Ends the answer. Then it lies whole in `overflow` if that is open, and else in `answer`. */
gboolean nt_call_finish(NtCall *call, GError **error);
