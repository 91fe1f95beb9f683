"""CMMN cases."""

from .. import report, tools
from ..checks import expect
from ..load import load
from ..tenant import ENDED, fresh_tenant


def cases(options):
    """start the example case, check its one invoice and sign, which ends it"""
    with fresh_tenant((tools.ROOT / "examples/closing.cmmn").read_text()) as tenant:
        start = tenant.starting("closing", "RUNNING", invoices=["{{unique}}"])
        steps = [start, *tenant.approving("RUNNING"), *tenant.approving("COMPLETED")]
        work = load(tenant.server, steps, seconds=options.seconds)
        yield report.rate("cases", work, tenant.server)
        tenant.expect_instances(ended=work.count)
        newest = tenant.get(ENDED)["content"][0]["id"]
        history = [row["activityId"] for row in tenant.get(f"{ENDED}/{newest}/activities")]
        expect("a case's history", history, ["review", "check", "reviewed", "sign"])
