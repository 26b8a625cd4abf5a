groups:
  - name: nvpe
    rules:
      # The service rewrites its file every 5 minutes. A machine that is off has no series, and no alert.
      - alert: NvpeStopped
        expr: time() - nvpe_last_update_timestamp_seconds > 900
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "nvpe has stopped on {{ $labels.instance }}. See event 402 there."
      # Long enough for an ordinary training run to end and let go of its DLLs.
      - alert: NvpeStuckPending
        expr: nvpe_files{state="pending"} > 0
        for: 24h
        labels: { severity: warning }
        annotations:
          summary: "Files have been pending for a day on {{ $labels.instance }}. nvpectl status says why."
      - alert: NvpeNoGpuCode
        expr: nvpe_environments_without_gpu_code > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "An environment on {{ $labels.instance }} has no code for its GPU. See event 302 there."
      - alert: NvpeNeedsAttention
        expr: nvpe_problems + nvpe_audit_forced + nvpe_paused + ignoring (state) nvpe_files{state="failed"} > 0
        for: 2h
        labels: { severity: warning }
        annotations:
          summary: "nvpe cannot do all of its work on {{ $labels.instance }}. nvpectl status says why."
      - alert: NvpeCannotTrain
        expr: nvpe_health_problems > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has the problem {{ $labels.id }}. nvpectl status gives the fix."
