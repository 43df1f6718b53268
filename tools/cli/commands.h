/* Every command. Each is defined beside the code that runs it. */
#pragma once

#include "tools/cli/command.h"

extern const NtCommand nt_command_init;
extern const NtCommand nt_command_trace;
extern const NtCommand nt_command_search;
extern const NtCommand nt_command_statistics;
extern const NtCommand nt_command_lookup;
extern const NtCommand nt_command_withdrawals;
extern const NtCommand nt_command_dispute;
extern const NtCommand nt_command_cases;
extern const NtCommand nt_command_cases_show;
extern const NtCommand nt_command_cases_comment;
extern const NtCommand nt_command_cases_check;
extern const NtCommand nt_command_cases_close;
extern const NtCommand nt_command_cases_notice;
extern const NtCommand nt_command_clones;
extern const NtCommand nt_command_import;
extern const NtCommand nt_command_regions;
extern const NtCommand nt_command_devices;
extern const NtCommand nt_command_gaps;
extern const NtCommand nt_command_coverage;
extern const NtCommand nt_command_journal;
extern const NtCommand nt_command_transaction;
extern const NtCommand nt_command_container;
extern const NtCommand nt_command_events;
extern const NtCommand nt_command_devices_set;
extern const NtCommand nt_command_devices_alias;
extern const NtCommand nt_command_devices_history;
extern const NtCommand nt_command_branches;
extern const NtCommand nt_command_image;
extern const NtCommand nt_command_backup;
extern const NtCommand nt_command_restore;
extern const NtCommand nt_command_verify;
extern const NtCommand nt_command_audit_log;
extern const NtCommand nt_command_audit_log_verify;
extern const NtCommand nt_command_enrol;
extern const NtCommand nt_command_agents;
extern const NtCommand nt_command_agents_enrol;
extern const NtCommand nt_command_agents_revoke;
extern const NtCommand nt_command_devices_pending;
extern const NtCommand nt_command_devices_approve;
extern const NtCommand nt_command_set_aside;
extern const NtCommand nt_command_set_aside_show;
extern const NtCommand nt_command_set_aside_replay;
extern const NtCommand nt_command_set_aside_discard;
extern const NtCommand nt_command_login;
extern const NtCommand nt_command_logout;
extern const NtCommand nt_command_password;
extern const NtCommand nt_command_users;
extern const NtCommand nt_command_users_add;
extern const NtCommand nt_command_users_set;
extern const NtCommand nt_command_users_disable;
extern const NtCommand nt_command_tokens;
extern const NtCommand nt_command_tokens_create;
extern const NtCommand nt_command_tokens_revoke;
