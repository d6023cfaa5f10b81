"""What an ingest node tells Prometheus. No label names a session or a person."""

from prometheus_client import Counter, Gauge, Histogram

STREAMS = Gauge("engagecut_streams", "Live streams that this node holds")
REFUSED = Counter("engagecut_streams_refused", "Streams refused because the node was full")
SECONDS = Counter("engagecut_seconds", "Seconds measured", ["status"])
SHED = Counter("engagecut_frames_shed", "Frames that were wanted but dropped under load")
PUBLISH_DELAY = Histogram(
    "engagecut_publish_delay_seconds",
    "From a second's end until the bus has taken it",
    buckets=(0.15, 0.175, 0.2, 0.25, 0.3, 0.5, 1, 2, 5),
)
