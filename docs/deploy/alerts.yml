# Example Prometheus alert rules. They assume a scrape job named "redoubt".
groups:
  - name: redoubt
    rules:
      - alert: RedoubtDown
        expr: up{job="redoubt"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the scraper's key."
      - alert: RedoubtNoSnapshot
        expr: redoubt_ready == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has no live snapshot, so every data route answers 503."
      - alert: RedoubtSourceStale
        expr: redoubt_source_stale == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The source {{ $labels.source }} is past its maximum age. Bring in a new snapshot."
      - alert: RedoubtSnapshotExpiring
        expr: redoubt_snapshot_expiry_timestamp_seconds - time() < 2 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The snapshot on {{ $labels.instance }} has expired, or will within two days."
      - alert: RedoubtImportRefused
        expr: increase(redoubt_imports_total{outcome="refused"}[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused a snapshot. redoubt status gives the reason."
      - alert: RedoubtSignerNotTrusted
        expr: redoubt_snapshot_signer_trusted == 0
        labels: { severity: critical }
        annotations:
          summary: "The live snapshot was signed with a key that has since been removed."
      - alert: RedoubtWarnings
        expr: redoubt_warnings > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has standing warnings. Read them in the console or in GET /api/v1/status."
      - alert: RedoubtReplicasDiffer
        expr: max(redoubt_snapshot_sequence) != min(redoubt_snapshot_sequence)
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The replicas serve different snapshots."
      - alert: RedoubtInternalErrors
        # The second part is for an error between a server's start and its first scrape, which shows no increase.
        expr: >
          sum by (instance) (increase(redoubt_http_refusals_total{code="internal_error"}[10m])) > 0
          or sum by (instance) (redoubt_http_refusals_total{code="internal_error"}) > 0
            and on (instance) time() - process_start_time_seconds < 600
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} answered with 500. Its log has the cause."
      - alert: RedoubtSlowLookups
        expr: >
          histogram_quantile(0.99, sum by (instance, le)
            (rate(redoubt_http_request_duration_seconds_bucket{route=~"/api/v1/(cve/:id|ip/:ip)"}[5m]))) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Lookups on {{ $labels.instance }} are slow. Check its disk and memory."
      - alert: RedoubtWrongKeys
        expr: sum by (instance) (rate(redoubt_http_refusals_total{code=~"invalid_key|too_many_failed_keys"}[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Wrong API keys keep arriving at {{ $labels.instance }}. Its log has the addresses."
      - alert: RedoubtCertificateExpiring
        expr: redoubt_tls_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The TLS certificate of {{ $labels.instance }} expires within 14 days."
