"""What a bot sends to /v1/ingest."""

import uuid
from datetime import UTC, datetime

from .tenant import eventually


def envelope(*items):
    return {"sdk": {"name": "hobots-python", "version": "4.2.0"}, "sent_at": now(), "items": items}


def error_event(**more):
    exception = {"type": "TimeoutError", "value": "the portal did not answer"}
    payload = {"event_id": uuid.uuid4().hex, "timestamp": now(), "type": "error", "exception": exception}
    return {"type": "event", "payload": payload | more}


def heartbeat(instance):
    payload = {"instance_id": instance, "interval_ms": 30_000, "timestamp": now()}
    return {"type": "heartbeat", "payload": payload | {"machine": {"cpu_percent": 12.5}}}


def now():
    return datetime.now(UTC).isoformat()


def settled(stack):
    """Wait until the consumer has emptied the queue."""
    counts = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    asked = {"QueueUrl": stack.ids["Queue"], "AttributeNames": counts}
    eventually(lambda: set(stack.client("sqs").get_queue_attributes(**asked)["Attributes"].values()) == {"0"})
