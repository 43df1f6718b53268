/* Every command. Each is defined beside the code that runs it. */
#pragma once

#include "tools/cli/command.h"

extern const NtCommand nt_command_init;
extern const NtCommand nt_command_trace;
extern const NtCommand nt_command_lookup;
extern const NtCommand nt_command_import;
extern const NtCommand nt_command_regions;
extern const NtCommand nt_command_devices;
extern const NtCommand nt_command_gaps;
extern const NtCommand nt_command_backup;
extern const NtCommand nt_command_restore;
extern const NtCommand nt_command_verify;
extern const NtCommand nt_command_audit_log;
extern const NtCommand nt_command_audit_log_verify;
