#include "sink/api/routes.h"

const NtRoute *const nt_routes[] = {
    nt_health_routes,     nt_delivery_routes,  nt_import_routes,
    nt_trace_routes,      nt_lookup_routes,    nt_jobs_routes,
    nt_statistics_routes, nt_dispute_routes,   nt_cases_routes,
    nt_clones_routes,     nt_page_routes,      nt_regions_routes,
    nt_fleet_routes,      nt_journal_routes,   nt_coverage_routes,
    nt_registry_routes,   nt_image_routes,     nt_backup_routes,
    nt_watchlists_routes, nt_alerts_routes,    nt_verify_routes,
    nt_audit_log_routes,  nt_enrolment_routes, nt_approval_routes,
    nt_set_aside_routes,  nt_login_routes,     nt_users_routes,
    nt_tokens_routes,     nt_captures_routes,  NULL,
};
