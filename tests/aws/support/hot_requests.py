"""The requests that make up most of a bill, each measured alone on a warm function."""

from contextlib import contextmanager
from datetime import UTC, datetime

from . import capacity
from .telemetry import envelope, error_event, heartbeat, settled
from .tenant import INVOICE, TIMER, Tenant, eventually

#: The steps of one invoice.
INVOICE_STEPS = ("start", "find the task", "complete it", "claim", "report running", "send an item", "finish", "resume")


class Meter(dict):
    """The function and the usage of each step, by its name."""

    def __init__(self, stack, tap):
        self.stack, self.tap = stack, tap

    @contextmanager
    def step(self, **functions):
        """Charge the calls of each of these functions to the step that is named for it."""
        with self.tap.watching() as calls:
            yield
        for binary, name in functions.items():
            key = self.stack.access_key(binary)
            own = [call for call in calls if call.access_key == key]
            assert own, f"{binary} made no call for {name}"
            self[name] = binary, capacity.usage(own, self.tap.calls)


def invoice(meter, tenant, agent):
    with meter.step(process="start"):
        instance = tenant.start("invoice", number="123", amount=1500.5)
    with meter.step(process="find the task"):
        [task] = tenant.tasks(instance)
    with meter.step(process="complete it"):
        tenant.approve(task)
    with meter.step(bots="claim"):
        [run] = agent.poll()
    with meter.step(bots="report running"):
        agent.report(run["id"], "running")
    with meter.step(bots="send an item"):
        agent.post(f"/v1/runs/{run['id']}/items", {"items": [{"id": "123", "seq": 0, "status": "succeeded"}]})
    with meter.step(bots="finish", engine="resume"):
        agent.report(run["id"], "succeeded")
        meter.stack.executions_at_rest(tenant)


def measure(stack, tap):
    """Returns the steps of two rounds. The first has filled the caches of credentials and models for the second."""
    rounds, tenant = (Meter(stack, tap), Meter(stack, tap)), Tenant(stack)
    tenant.deploy(INVOICE)
    tenant.deploy(TIMER)
    agent = tenant.bot()
    for number, meter in enumerate(rounds):
        with meter.step(bots="empty poll that records presence"):
            agent.instance = f"agent-{number}"
            assert agent.poll() == []
        with meter.step(bots="empty poll"):
            assert agent.poll() == []
        invoice(meter, tenant, agent)
        with meter.step(engine="fire a timer"):
            tenant.start("timer", due=datetime.now(UTC).isoformat())
            stack.executions_at_rest(tenant)
        for name, item in ("an error", error_event()), ("a heartbeat", heartbeat(agent.instance)):
            with meter.step(telemetry=f"ingest {name}", consumer=f"digest {name}"):
                agent.post("/v1/ingest", envelope(item), 202)
                settled(stack)
    eventually(lambda: stack.tick() == {"ran": 0, "woken": 0})
    with rounds[1].step(tick="idle tick"):
        stack.tick()
    return rounds
