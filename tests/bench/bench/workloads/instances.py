"""Process instances from start to end."""

from dataclasses import replace
from datetime import datetime

from .. import report, tools
from ..bot import Bot
from ..checks import expect
from ..load import Step, load
from ..peers import spiff
from ..tenant import ENDED, RUNNING, fresh_tenant, model

FILED = {"/status": "COMPLETED", "/variables/run/status": "succeeded", "/variables/run/itemsSucceeded": 10}


def straight(options):
    """start an instance that runs through ten tasks and a gateway to its end"""
    with fresh_tenant(model("straight")) as tenant:
        work = load(tenant.server, [tenant.starting("straight", "COMPLETED")], seconds=options.seconds)
        yield report.rate("straight", work, tenant.server)
        tenant.expect_instances(ended=work.count)
        newest = tenant.get(ENDED)["content"][0]["id"]
        expect("activities in an instance's history", len(tenant.get(f"{ENDED}/{newest}/activities")), 13)
    if options.peers:
        yield report.beside("straight", work, *spiff.straight(options.seconds), by="per_cpu_second", bar=6.5)


def approval(options):
    """start an instance, find its task, complete it"""
    with fresh_tenant(model("approval")) as tenant:
        steps = [tenant.starting("approval", "RUNNING"), *tenant.approving("COMPLETED")]
        work = load(tenant.server, steps, seconds=options.seconds)
        yield report.rate("approval", work, tenant.server)
        tenant.expect_instances(ended=work.count)
        expect("open tasks", tenant.get("/api/a/tasks"), [])
    if options.peers:
        yield report.beside("approval", work, *spiff.straight(options.seconds), by="per_cpu_second", bar=2.4)


def invoice(options):
    """the main job: start, approve, a bot's poll, ten items and its PATCH, until the instance has ended"""
    with fresh_tenant() as tenant:
        bot = Bot(tenant, "fiscal")
        tenant.deploy((tools.ROOT / "examples/invoice.bpmn").read_text())
        steps = [
            tenant.starting("invoice", "RUNNING", number="{{unique}}"),
            *tenant.approving("RUNNING"),
            # It may claim another connection's run. Each queues one and finishes one, so all are finished.
            replace(bot.claiming("file-invoice"), wait=True),
            bot.delivering("{{run}}", 10),
            bot.finishing(),
            Step("GET", RUNNING + "/{{instance}}", tenant.token, expect=FILED, wait=True),
        ]
        work = load(tenant.server, steps, seconds=options.seconds)
        yield report.rate("invoice", work, tenant.server)
        tenant.expect_instances(ended=work.count)
        bot.expect_runs(succeeded=work.count)


def timers(options):
    """start instances that wait on a 1 s timer, until all have ended"""
    with fresh_tenant(model("timer")) as tenant:
        work = load(
            tenant.server,
            [tenant.starting("timer", "RUNNING")],
            seconds=options.seconds,
            settle=tenant.until_all_have_ended,
        )
        tenant.expect_instances(ended=work.count)
        lateness = [milliseconds_lived(instance) - 1000 for instance in tenant.rows(ENDED)]
        expect("timers that fired early", sum(late < 0 for late in lateness), 0)
        yield report.rate("timers (p50 and p99 are lateness)", replace(work, latencies_ms=lateness), tenant.server)


def milliseconds_lived(instance):
    start, end = (datetime.fromisoformat(instance[time]) for time in ("startTime", "endTime"))
    return (end - start).total_seconds() * 1000
