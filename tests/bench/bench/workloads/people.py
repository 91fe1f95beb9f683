"""API keys, notifications and the audit log."""

from dataclasses import replace

from .. import report
from ..bot import Bot
from ..checks import wait_until
from ..load import Step, load
from ..tenant import fresh_tenant, model

NOTIFICATIONS = "/api/a/notifications"


def keys(options):
    """start `straight` with an API key that has a limit, then read a page of the audit log"""
    with fresh_tenant(model("straight")) as tenant:
        terms = {"name": "Bench", "scopes": ["write"], "rateLimitPerMinute": 100_000_000}
        key = tenant.post("/api/a/api-keys", terms, 201)
        start = replace(tenant.starting("straight", "COMPLETED"), token=None, headers={"x-api-key": key["key"]})
        work = load(tenant.server, [start], seconds=options.seconds)
        yield report.rate("straight, with a key", work, tenant.server)
        tenant.expect_instances(ended=work.count)
        page = Step("GET", "/api/a/audit-log", tenant.token, expect={"/content/0/actor/id": key["id"]})
        yield report.rate("audit log", load(tenant.server, [page], seconds=options.seconds), tenant.server)


def notifications(options):
    """open a run and fail it, until the tenant's admin has been notified"""
    with fresh_tenant() as tenant:
        bot = Bot(tenant, "fiscal")

        def all_told(failed):
            wait_until("the last notification", lambda: tenant.total(NOTIFICATIONS) == failed)

        steps = [
            Step("POST", "/v1/runs", bot.secret, {}, 201, keep={"run": "/id"}),
            Step("PATCH", "/v1/runs/{{run}}", bot.secret, {"status": "failed"}),
        ]
        work = load(tenant.server, steps, seconds=options.seconds, settle=all_told)
        yield report.rate("notifications", work, tenant.server)
