#include "sink/api/routes.h"
#include "lib/base/error.h"
#include "sink/page/files.h"

#define FOLDER "/page/"

static const char policy[] = "default-src 'none'; script-src 'self'; style-src 'self'; "
                             "img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; "
                             "form-action 'none'; frame-ancestors 'none'";

static const char *content_type_of(const char *name)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    for (guint i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, types[i][0]))
            return types[i][1];
    return "application/json";
}

static gboolean answer_with(NtCall *call, const char *name, GError **error)
{
    for (const NtPageFile *file = nt_page_files; file->name; file++) {
        if (g_str_equal(file->name, name)) {
            call->content_type = content_type_of(name);
            json_object_set_new(call->headers, "Content-Security-Policy", json_string(policy));
            nt_put_slice(call->answer, file->bytes);
            return TRUE;
        }
    }
    return nt_fail(error, NT_ERROR_NOT_FOUND, "the page has no such file");
}

static gboolean answer_index(NtCall *call, GError **error)
{
    return answer_with(call, "index.html", error);
}

static gboolean answer_file(NtCall *call, GError **error)
{
    return answer_with(call, call->path + strlen(FOLDER), error);
}

static gboolean answer_description(NtCall *call, GError **error)
{
    return answer_with(call, "openapi.json", error);
}

const NtRoute nt_page_routes[] = {
    {"GET", "/", NT_ROLE_NOBODY, answer_index, "", 0},
    {"GET", FOLDER "*", NT_ROLE_NOBODY, answer_file, "", 0},
    {"GET", "/v1/openapi.json", NT_ROLE_NOBODY, answer_description, "", 0},
    {0},
};
