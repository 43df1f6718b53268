/* What enrolling a branch, device, agent or user does to its registry entry. Each is an NtEditFunc
 * whose data is the wanted member, with its "name". Enrolling the same again changes nothing.
 *
 *   branch {latitude, longitude}    agent {key, new_key, any_device, devices, replace_devices}
 *   user   {role, password and stamp from nt_password_set()}
 *   device {kind, label, branch, status, from}
 *
 * A device's change holds from `from` on, or else from now. With no `from`, its first kind, label
 * or branch holds for all its past too. */
#pragma once

#include "lib/table/registry.h"

gboolean nt_enrol_branch(json_t *entry, gpointer wanted, GError **error);
gboolean nt_enrol_device(json_t *entry, gpointer wanted, GError **error);
gboolean nt_enrol_agent(json_t *entry, gpointer wanted, GError **error);
gboolean nt_enrol_user(json_t *entry, gpointer wanted, GError **error);
