#include "sink/api/routes.h"

#include "lib/block/envelope.h"

enum {
    MIB = 1024 * 1024,
    ENVELOPE = NT_ENVELOPE_BYTES_MAX,
};

const NtRoute nt_routes[] = {
    {"GET", "/healthz", NT_ROLE_NOBODY, nt_api_health, "", 0},

    /* Agents sign what they send, and need no login. */
    {"POST", "/v1/blocks", NT_ROLE_NOBODY, nt_api_blocks, "agent", ENVELOPE},
    {"POST", "/v1/receipts", NT_ROLE_NOBODY, nt_api_receipts, "agent", ENVELOPE},

    {"GET", "/v1/trace", NT_ROLE_TELLER, nt_api_trace, "serial near limit position format", 0},
    {"POST", "/v1/lookup", NT_ROLE_AUDITOR, nt_api_lookup, "format", 16 * MIB},

    {"POST", "/v1/import", NT_ROLE_ADMINISTRATOR, nt_api_import, "", ENVELOPE},
    {"GET", "/v1/regions", NT_ROLE_ADMINISTRATOR, nt_api_regions, "format", 0},

    {0},
};
