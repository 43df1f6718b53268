#include "sink/access/members.h"

#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/block/envelope.h"
#include "lib/note/normal.h"
#include "lib/query/atlas.h"
#include "sink/access/users.h"

#include <sodium.h>

static void take(json_t *entry, const json_t *wanted, const char *key)
{
    if (json_object_get(wanted, key))
        json_object_set(entry, key, json_object_get(wanted, key));
}

/* A name that is not in normal form would never equal a record's. */
static gboolean check_text(NtText field, const char *text, GError **error)
{
    return (text && *text && nt_text_is_normal(field, nt_slice_of_text(text))) ||
           nt_fail(error, NT_ERROR_INVALID, "expected trimmed, composed text of 1 to %d bytes",
                   NT_TEXT_BYTES_MAX);
}

static gboolean take_text(json_t *entry, const json_t *wanted, const char *key, GError **error)
{
    take(entry, wanted, key);
    return !json_object_get(wanted, key) ||
           check_text(NT_TEXT_DEVICE, nt_json_text(wanted, key), error);
}

static gboolean is_within(const json_t *degrees, double limit)
{
    return json_is_number(degrees) && ABS(json_number_value(degrees)) <= limit;
}

gboolean nt_enrol_branch(json_t *entry, gpointer wanted, GError **error)
{
    json_t *latitude = json_object_get(wanted, "latitude");
    json_t *longitude = json_object_get(wanted, "longitude");
    if ((latitude || longitude) && !(is_within(latitude, 90) && is_within(longitude, 180)))
        return nt_fail(error, NT_ERROR_INVALID,
                       "expected a latitude from -90 to 90 with a longitude from -180 to 180");
    take(entry, wanted, "latitude");
    take(entry, wanted, "longitude");
    return take_text(entry, wanted, "name", error);
}

/* The device's change at that instant, which is added in its place if there is none. */
static json_t *change_at(json_t *entry, gint64 from_ms)
{
    if (!json_object_get(entry, "changes"))
        json_object_set_new(entry, "changes", json_array());
    json_t *changes = json_object_get(entry, "changes");
    gsize at = 0;
    while (at < json_array_size(changes) &&
           nt_json_int(json_array_get(changes, at), "from") < from_ms)
        at++;
    if (at == json_array_size(changes) ||
        nt_json_int(json_array_get(changes, at), "from") > from_ms)
        json_array_insert_new(changes, at, json_pack("{sI}", "from", (json_int_t)from_ms));
    return json_array_get(changes, at);
}

gboolean nt_enrol_device(json_t *entry, gpointer wanted, GError **error)
{
    const char *status = nt_json_text(wanted, "status");
    if (status && !g_str_equal(status, NT_IN_SERVICE) && !g_str_equal(status, NT_OUT_OF_SERVICE))
        return nt_fail(error, NT_ERROR_INVALID,
                       "status \"%.40s\" is not " NT_IN_SERVICE " or " NT_OUT_OF_SERVICE, status);
    gboolean is_dated = json_object_get(wanted, "from") != NULL;
    gint64 from_ms = is_dated ? nt_json_int(wanted, "from") : nt_now_ms();
    for (const char *const *key = nt_device_attributes; *key; key++) {
        const char *held = nt_device_attribute(entry, *key, from_ms);
        const char *text = nt_json_text(wanted, *key);
        if (!json_object_get(wanted, *key) || (held && g_strcmp0(held, text) == 0))
            continue;
        gboolean is_first = !is_dated && !held && !g_str_equal(*key, "status");
        if (!take_text(is_first ? entry : change_at(entry, from_ms), wanted, *key, error))
            return FALSE;
    }
    return take_text(entry, wanted, "name", error);
}

static gboolean holds(const json_t *array, const json_t *value)
{
    for (gsize i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return TRUE;
    return FALSE;
}

static gboolean take_key(json_t *entry, const json_t *wanted, GError **error)
{
    NtPublicKey bytes;
    if (!nt_unhex(nt_json_text(wanted, "key"), &bytes, sizeof bytes) ||
        !crypto_core_ed25519_is_valid_point(bytes.bytes))
        return nt_fail(
            error, NT_ERROR_INVALID,
            "the public key is not the 64 hex digits that notetrail-agent keygen prints");
    g_autoptr(json_t) key = nt_json_hex(&bytes, sizeof bytes);
    json_t *keys = json_object_get(entry, "keys");
    gboolean is_new = nt_json_true(wanted, "new_key");
    if (holds(keys, key) && !is_new)
        return TRUE;
    if (holds(keys, key) || holds(json_object_get(entry, "retired_keys"), key))
        return nt_fail(error, NT_ERROR_CONFLICT, "it has had this key before; make a new one");
    if (keys && !is_new)
        return nt_fail(error, NT_ERROR_CONFLICT,
                       "it is enrolled with another key; \"agents enrol --new-key\" replaces that");
    if (keys && !json_object_get(entry, "retired_keys"))
        json_object_set_new(entry, "retired_keys", json_array());
    json_array_extend(json_object_get(entry, "retired_keys"), keys);
    json_object_set_new(entry, "keys", json_pack("[O]", key));
    json_object_del(entry, "revoked");
    return TRUE;
}

gboolean nt_enrol_agent(json_t *entry, gpointer wanted, GError **error)
{
    if (!nt_agent_name_check(nt_json_text(wanted, "name"), error) ||
        (json_object_get(wanted, "key") && !take_key(entry, wanted, error)))
        return FALSE;
    take(entry, wanted, "name");
    if (nt_json_true(wanted, "replace_devices")) {
        json_object_del(entry, "devices");
        json_object_del(entry, "any_device");
    }
    if (nt_json_true(wanted, "any_device"))
        take(entry, wanted, "any_device");
    const char *device;
    json_t *value;
    json_object_foreach (json_object_get(wanted, "devices"), device, value) {
        if (!check_text(NT_TEXT_DEVICE, device, error))
            return FALSE;
        if (!json_object_get(entry, "devices"))
            json_object_set_new(entry, "devices", json_object());
        json_object_set_new(json_object_get(entry, "devices"), device, json_true());
    }
    return TRUE;
}

gboolean nt_enrol_user(json_t *entry, gpointer wanted, GError **error)
{
    const char *role = nt_json_text(wanted, "role"), *held = nt_json_text(entry, "role");
    if (!nt_user_name_check(nt_json_text(wanted, "name"), error) || !nt_role_check(role, error))
        return FALSE;
    if (held)
        return g_str_equal(held, role) ||
               nt_fail(error, NT_ERROR_CONFLICT,
                       "it is enrolled as %s; \"users set --role\" changes that", held);
    take(entry, wanted, "name");
    take(entry, wanted, "role");
    take(entry, wanted, "password");
    take(entry, wanted, "stamp");
    return TRUE;
}
