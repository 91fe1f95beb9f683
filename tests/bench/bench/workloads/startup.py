"""How soon the server is ready, and how small it is before its first use."""

import time
from statistics import median

from .. import processes, report
from ..checks import expect
from ..load import Step
from ..server import serving
from ..tenant import Tenant, call, model

STARTS = 5
INSTANCES = 100_000


def startup(_options):
    """from exec to the first /v1/health answer, and idle memory, on an empty and on a loaded store"""
    with processes.scratch() as folder:
        yield medians("an empty store", [folder / f"empty-{number}" for number in range(STARTS)])
        loaded = folder / "loaded"
        with serving(loaded) as server:
            tenant = Tenant(server)
            tenant.deploy(model("approval"))
            tenant.fill(tenant.starting("approval", "RUNNING"), INSTANCES)
        yield medians(f"{INSTANCES:,} running instances", [loaded] * STARTS)
        with serving(loaded) as tenant.server:
            tenant.expect_instances(running=INSTANCES)


def medians(store, folders):
    milliseconds, megabytes = zip(*map(start_once, folders), strict=True)
    return report.ready(store, median(milliseconds), median(megabytes), bar_ms=200, bar_mb=50)


def start_once(data):
    began = time.monotonic()
    with serving(data) as server:
        expect("health", call(server, Step("GET", "/v1/health"))["ok"], True)
        milliseconds = (time.monotonic() - began) * 1000
        # The workers' first sweep is part of what an idle server holds.
        time.sleep(1)
        return milliseconds, server.megabytes("VmRSS")
