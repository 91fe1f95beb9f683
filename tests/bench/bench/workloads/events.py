"""Telemetry."""

from .. import report
from ..bot import Bot
from ..checks import expect, wait_until
from ..error_event import EXCEPTION, error_event
from ..load import SORTS, Step, load
from ..peers import bugsink
from ..tenant import fresh_tenant


def events(options):
    """one error event a request to /v1/ingest, until the issues show every occurrence"""
    event = error_event(type="error", exception=EXCEPTION)
    envelope = {
        "sdk": {"name": "hobots", "version": "4.2.0"},
        "sent_at": event["timestamp"],
        "items": [{"type": "event", "payload": event}],
    }
    with fresh_tenant() as tenant:

        def occurrences():
            return [issue["occurrences"] for issue in tenant.get("/api/a/issues?size=100")["content"]]

        def all_grouped(sent):
            wait_until("every event to be grouped", lambda: sum(occurrences()) >= sent, 600)

        step = Step("POST", "/v1/ingest", Bot(tenant).secret, envelope, 202, expect={"/accepted": 1})
        work = load(tenant.server, [step], seconds=options.seconds, settle=all_grouped)
        yield report.rate("events", work, tenant.server)
        expect(
            "occurrences by issue",
            sorted(occurrences()),
            sorted(len(range(n, work.count, SORTS)) for n in range(SORTS)),
        )
    if options.peers:
        yield report.beside("events", work, *bugsink.group_events(options.seconds), by="per_second", bar=50, aim=100)
