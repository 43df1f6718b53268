/* The built-in OpenAPI description has the same routes, parameters, roles and limits as the code.
 */
#include "sink/api/routes.h"
#include "sink/page/files.h"

#include <criterion/criterion.h>

TestSuite(openapi, .timeout = 60);

static json_t *load_description(void)
{
    const NtPageFile *file = nt_page_files;
    while (file->name && !g_str_equal(file->name, "openapi.json"))
        file++;
    cr_assert(file->name, "openapi.json is not built in");
    json_error_t fault;
    json_t *description =
        json_loadb((const char *)file->bytes.data, file->bytes.len, JSON_REJECT_DUPLICATES, &fault);
    cr_assert(description, "openapi.json, line %d: %s", fault.line, fault.text);
    return description;
}

/* What `node` refers to, or `node` itself. */
static json_t *resolve(json_t *description, json_t *node)
{
    const char *reference = nt_json_text(node, "$ref");
    if (!reference)
        return node;
    g_auto(GStrv) steps = g_strsplit(reference + strlen("#/"), "/", -1);
    json_t *target = description;
    for (char **step = steps; *step; step++)
        target = json_object_get(target, *step);
    cr_assert(target, "%s leads nowhere", reference);
    return target;
}

/* Each side becomes a set of facts such as "GET /v1/trace takes serial". */
static void add_fact(GHashTable *facts, const char *method, const char *path, const char *verb,
                     const char *object)
{
    g_autofree char *upper = g_ascii_strup(method, -1);
    char *fact = g_strdup_printf("%s %s %s %s", upper, path, verb, object ? object : "nothing");
    cr_expect(g_hash_table_add(facts, fact), "said twice: %s", fact);
}

static void add_access(GHashTable *facts, const char *method, const char *path, const char *role,
                       gsize body_bytes_max)
{
    g_autofree char *limit = g_strdup_printf("%zu bytes", body_bytes_max);
    add_fact(facts, method, path, "has the role", role);
    add_fact(facts, method, path, "takes a body of up to", limit);
}

static void add_route(GHashTable *facts, const NtRoute *route)
{
    add_access(facts, route->method, route->path, nt_role_names[route->role],
               route->body_bytes_max);
    g_auto(GStrv) names = g_strsplit(route->parameters, " ", -1);
    for (char **name = names; *name; name++)
        add_fact(facts, route->method, route->path, "takes", *name);
}

static void add_operation(GHashTable *facts, json_t *description, const char *method,
                          const char *path, const json_t *operation)
{
    const json_t *body = resolve(description, json_object_get(operation, "requestBody"));
    add_access(facts, method, path, nt_json_text(operation, "x-role"),
               (gsize)nt_json_int(body, "x-bytes-max"));
    const json_t *parameters = json_object_get(operation, "parameters");
    for (gsize i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = resolve(description, json_array_get(parameters, i));
        if (g_strcmp0(nt_json_text(parameter, "in"), "query") == 0)
            add_fact(facts, method, path, "takes", nt_json_text(parameter, "name"));
    }
}

static gboolean is_page_file(const NtRoute *route)
{
    return g_str_equal(route->path, "/") || g_str_equal(route->path, "/page/*");
}

static void expect_within(GHashTable *facts, GHashTable *others, const char *side)
{
    GHashTableIter each;
    gpointer fact;
    g_hash_table_iter_init(&each, facts);
    while (g_hash_table_iter_next(&each, &fact, NULL))
        cr_expect(g_hash_table_contains(others, fact), "only in %s: %s", side, (char *)fact);
}

Test(openapi, agrees_with_the_routes)
{
    g_autoptr(GHashTable) coded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const NtRoute *const *routes = nt_routes; *routes; routes++)
        for (const NtRoute *route = *routes; route->path; route++)
            if (!is_page_file(route))
                add_route(coded, route);

    g_autoptr(GHashTable) described = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) description = load_description();
    const char *path, *method;
    json_t *operations, *operation;
    json_object_foreach (json_object_get(description, "paths"), path, operations)
        json_object_foreach (operations, method, operation)
            add_operation(described, description, method, path, operation);

    cr_assert(g_hash_table_contains(coded, "GET /v1/trace takes serial"));
    expect_within(coded, described, "the code");
    expect_within(described, coded, "openapi.json");
}
