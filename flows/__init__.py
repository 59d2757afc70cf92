"""The Prefect flow, its server and its schedule. Importing this turns Prefect's telemetry off."""

import os

from digitize.batch.process import loading_libraries

os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS="false",
    PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
)

with loading_libraries():
    from digitize.flows.folder import digitize_folder

__all__ = ["digitize_folder"]
