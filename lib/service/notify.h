/* Tells the service manager, where there is one, what a daemon is doing. A status is the line that
 * `systemctl status` shows. Only the main thread calls. */
#pragma once

/* Keeps extending the time allowed for the start, until the daemon is ready or stopping. */
void nt_notify_starting(const char *status);
/* After the start, and after each reload whatever its outcome. */
void nt_notify_ready(const char *status);
void nt_notify_status(const char *status);
void nt_notify_reloading(void);
void nt_notify_stopping(void);
