# Two deployments for a process work pool named "digitize". docs/operating.md has the commands.
# Set DIGITIZE_SCANS and DIGITIZE_OUT to absolute paths first: runs start in a temporary folder.
name: digitize
pull: []  # The worker uses its installed package; there is no code to fetch.

definitions:
  pool: &pool
    name: digitize
    job_variables:
      env:  # A run imports Prefect before this package can turn its telemetry off.
        DO_NOT_TRACK: "1"
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
        PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"

deployments:
  - name: nightly
    description: Reads what is new in the inbox, every night.
    entrypoint: digitize.flows.folder.digitize_folder
    work_pool: *pool
    parameters:
      scans: "{{ $DIGITIZE_SCANS }}"
      out: "{{ $DIGITIZE_OUT }}"
      keep_scans: true
    concurrency_limit: {limit: 1, collision_strategy: CANCEL_NEW}
    schedules:
      - {cron: "0 2 * * *", timezone: Asia/Kolkata}

  - name: on-demand
    description: Reads the folder given as the `scans` parameter.
    entrypoint: digitize.flows.folder.digitize_folder
    work_pool: *pool
    parameters:
      out: "{{ $DIGITIZE_OUT }}"
    concurrency_limit: {limit: 1, collision_strategy: ENQUEUE}
