"""Prometheus metrics."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

registry = CollectorRegistry()
ProcessCollector(registry=registry)

requests = Counter("comity_requests", "HTTP requests.", ["route", "status"], registry=registry)
seconds = Histogram("comity_request_seconds", "Time to answer.", ["route"], registry=registry)
verdicts = Counter("comity_comments", "Comments scored.", ["verdict"], registry=registry)
waiting = Gauge(
    "comity_waiting_characters", "Work admitted and not yet done.", ["lane"], registry=registry
)
webhook_failures = Counter(
    "comity_webhook_failures", "Failed webhook deliveries.", registry=registry
)
