"""Process instances from start to end."""

from .. import report
from ..checks import expect
from ..load import load
from ..peers import spiff
from ..tenant import ENDED, fresh_tenant, model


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
