/* JSON documents that anyone with the public key can check, such as a report's manifest. */
#pragma once

#include "lib/base/crypto.h"
#include "lib/base/json.h"

/* Adds "key" and "signature": Ed25519 over "notetrail document\n" and the compact, key-sorted JSON
 * of all the rest. */
void nt_json_seal(json_t *document, const NtSigningKey *key);

/* Whether the document is as the holder of its "key" sealed it. The caller checks whose that is. */
gboolean nt_json_seal_holds(const json_t *document);
