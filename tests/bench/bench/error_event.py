"""The error that Esteira and its peer are both sent. It comes in `SORTS` types, and so makes that many issues."""

from datetime import UTC, datetime

EXCEPTION = {
    "type": "PortalError{{sort}}",
    "value": "the portal did not answer",
    "stacktrace": {
        "frames": [
            {"in_app": True, "filename": "bot.py", "function": function, "lineno": 10 * depth}
            for depth, function in enumerate(("main", "handle", "file_invoice", "submit", "wait_for_page"), 1)
        ]
    },
}


def error_event(**fields):
    now = datetime.now(UTC).isoformat()
    return {"event_id": "{{unique}}", "timestamp": now, "environment": "production", "release": "1.0.0", **fields}
