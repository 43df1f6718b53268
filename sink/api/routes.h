/* Every route of the HTTP API, by subject. docs/api.md describes them.
 * Each group ends with a route whose path is NULL. */
#pragma once

#include "sink/http/call.h"

extern const NtRoute nt_health_routes[];
extern const NtRoute nt_delivery_routes[];
extern const NtRoute nt_import_routes[];
extern const NtRoute nt_captures_routes[];
extern const NtRoute nt_trace_routes[];
extern const NtRoute nt_lookup_routes[];
extern const NtRoute nt_jobs_routes[];
extern const NtRoute nt_statistics_routes[];
extern const NtRoute nt_dispute_routes[];
extern const NtRoute nt_cases_routes[];
extern const NtRoute nt_clones_routes[];
extern const NtRoute nt_page_routes[];
extern const NtRoute nt_regions_routes[];
extern const NtRoute nt_fleet_routes[];
extern const NtRoute nt_journal_routes[];
extern const NtRoute nt_coverage_routes[];
extern const NtRoute nt_registry_routes[];
extern const NtRoute nt_image_routes[];
extern const NtRoute nt_backup_routes[];
extern const NtRoute nt_watchlists_routes[];
extern const NtRoute nt_alerts_routes[];
extern const NtRoute nt_verify_routes[];
extern const NtRoute nt_retention_routes[];
extern const NtRoute nt_audit_log_routes[];
extern const NtRoute nt_enrolment_routes[];
extern const NtRoute nt_approval_routes[];
extern const NtRoute nt_set_aside_routes[];
extern const NtRoute nt_login_routes[];
extern const NtRoute nt_users_routes[];
extern const NtRoute nt_tokens_routes[];

/* All of the above, NULL-terminated. */
extern const NtRoute *const nt_routes[];
