#include "sink/api/routes.h"

const NtRoute *const nt_routes[] = {
    nt_health_routes,
    nt_delivery_routes,
    nt_import_routes,
    nt_trace_routes,
    nt_lookup_routes,
    nt_regions_routes,
    nt_fleet_routes,
    nt_backup_routes,
    nt_verify_routes,
    nt_audit_log_routes,
    NULL,
};
