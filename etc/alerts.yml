# Example alert rules for Prometheus: list this file under rule_files. docs/monitoring.md explains
# the metrics. The sinks' scrape job must be named notetrail-sink.

groups:
  - name: notetrail-sink
    rules:
      - alert: NotetrailSinkDown
        expr: up{job="notetrail-sink"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Run `notetrail doctor`."

      - alert: NotetrailStoreDown
        expr: notetrail_sink_store_up == 0 or time() - notetrail_sink_survey_timestamp_seconds > 600
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its store. Agents keep their blocks."

      - alert: NotetrailAuditLogFailing
        expr: increase(notetrail_sink_audit_faults_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refused queries that it could not log."

      - alert: NotetrailStoreSlow
        expr: >
          histogram_quantile(0.9, rate(notetrail_sink_store_write_duration_seconds_bucket[10m])) > 2.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} waits for its store."

      - alert: NotetrailRequestsFailing
        expr: sum by (instance) (rate(notetrail_sink_requests_total{status=~"5.."}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps answering with server errors. Its log says why."

      - alert: NotetrailWorkFailing
        expr: increase(notetrail_sink_work_faults_total[10m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.work }} keeps failing on {{ $labels.instance }}. Its log says why."

      - alert: NotetrailDiskLow
        expr: notetrail_sink_disk_free_bytes / notetrail_sink_disk_size_bytes < 0.15
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The embedded store's disk on {{ $labels.instance }} is over 85% full."

      - alert: NotetrailCertificateExpiring
        expr: notetrail_sink_certificate_expiry_timestamp_seconds - time() < 21 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} has under three weeks left."

  # Every sink of a store gives the same figures here, hence max.
  - name: notetrail-fleet
    rules:
      - alert: NotetrailBlocksLost
        expr: max(notetrail_sink_blocks_lost) > min(min_over_time(notetrail_sink_blocks_lost[1d]))
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "More blocks are lost than a day ago. `notetrail gaps` names the devices."

      - alert: NotetrailDeliveryStalled
        expr: >
          max(notetrail_sink_blocks_awaited) > 0
          and sum(increase(notetrail_sink_blocks_stored_total[10m])) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Agents hold blocks, and none is stored. Run `notetrail doctor`."

      - alert: NotetrailAgentsSilent
        expr: max(notetrail_sink_agents_silent{over="2h"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} agents have been silent for two hours. See `notetrail devices`."

      - alert: NotetrailBlocksSetAside
        expr: max(notetrail_sink_set_aside_events{signed="true"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} blocks wait for an administrator. See `notetrail set-aside`."

      - alert: NotetrailWebhookBehind
        expr: max(notetrail_sink_webhook_backlog) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} watchlist alerts have not reached the webhook."

  - name: notetrail-agent
    rules:
      - alert: NotetrailAgentStopped
        expr: time() - notetrail_agent_written_timestamp_seconds > 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.agent }} no longer writes its metrics."

      - alert: NotetrailAgentBehind
        expr: notetrail_agent_backlog_age_seconds > 1800
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.agent }} has a block that is unconfirmed after half an hour."

      - alert: NotetrailSpoolFilling
        expr: >
          notetrail_agent_backlog_bytes / notetrail_agent_spool_max_bytes > 0.8
          or notetrail_agent_disk_free_bytes < 256 * 1024 * 1024
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.agent }} is running out of room, and will pause its intake."

      - alert: NotetrailAgentNeedsCare
        expr: >
          notetrail_agent_refused_files + notetrail_agent_unreadable_files
          + notetrail_agent_partly_bad_files + notetrail_agent_intake_failing
          + notetrail_agent_spool_damaged > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.agent }} could not read all its input. See `notetrail-agent status`."
