"""A person's inbox, while the tenant's open tasks pile up."""

from .. import report
from ..checks import expect, wait_until
from ..load import Step, sample
from ..tenant import MEMBER, RUNNING, call, fresh_tenant, model
from .growth import compared

#: Enough for a p99.
SAMPLES = 2_000
BAR_MS = 10
TASKS_AN_INSTANCE = 20
CLERK = {**MEMBER, "email": "clerk@example.com"}
PAGES = {
    "first page of an inbox": "/api/a/tasks",
    "first page of an inbox by due date": "/api/a/tasks?dueBefore=2100-01-01T00:00:00Z",
    "first page of an inbox across tenants": "/api/me/tasks",
}


def inbox(_options):
    """the first page of a user's inbox, with 1,000 and with 100,000 open tasks, half of them offered to their role"""
    with fresh_tenant(model("offer")) as tenant:
        clerk = tenant.hire(CLERK, "USER", processRoles=["fiscal"])
        mute = {"TASK_OFFERED": {"inApp": True, "email": False}}
        call(tenant.server, Step("PATCH", "/api/a/notifications/preferences", clerk, mute))

        def notified():
            return call(tenant.server, Step("GET", "/api/a/notifications?size=1", clerk))["totalElements"]

        def at(tasks):
            instances = tasks // TASKS_AN_INSTANCE
            more = instances - tenant.total(RUNNING)
            for group in ("fiscal", "payroll"):
                tenant.fill(tenant.starting("offer", "RUNNING", group=group), more // 2)
            wait_until("the notifications", lambda: notified() == instances // 2, seconds=600, pause=0.2)
            last = call(tenant.server, Step("GET", f"/api/a/tasks?size=1&page={tasks // 2 - 1}", clerk))
            expect("tasks on the inbox's last page", len(last), 1)
            full = {"/99/taskDefinitionKey": "approve", "/100": None}
            return {
                name: sample(tenant.server, Step("GET", path, clerk, expect=full), SAMPLES)
                for name, path in PAGES.items()
            }

        small, large = at(1_000), at(100_000)
        yield from compared("1,000 → 100,000 open tasks", small, large)
        yield from (report.tail(f"{name}, 100,000 open tasks", work, bar_ms=BAR_MS) for name, work in large.items())
