"""One request at a time, on little data and on much: its cost should follow its own size and nothing else."""

from functools import reduce
from operator import add

from .. import report
from ..bot import RUNS, TASK_RUNS, Bot
from ..chains import chain
from ..checks import expect
from ..load import Step, random_text, sample
from ..tenant import ENDED, RUNNING, call, fresh_tenant, model

SAMPLES = 500
#: For requests that take many milliseconds.
FEW_SAMPLES = 50
BATCH = 500
RUNS_PER_SIZE = 7


def compared(sizes, small, large):
    """A row for each name in two dictionaries of works."""
    return [report.growth(name, sizes, small[name], large[name]) for name in small]


def backlog(_options):
    """a poll for one task, with 0 and with 100,000 runs queued for other tasks"""
    with fresh_tenant() as tenant:
        bot = Bot(tenant)

        def polls():
            empty = sample(tenant.server, bot.polling("mine", expect={"/runs": []}), SAMPLES)
            bot.queue("mine", SAMPLES)
            claiming = sample(tenant.server, bot.claiming("mine"), SAMPLES)
            return {"poll that finds nothing": empty, "poll that claims": claiming}

        small = polls()
        bot.queue("other-{{sort}}", 100_000)
        yield from compared("0 → 100,000 runs for other tasks", small, polls())
        bot.expect_runs(claimed=2 * SAMPLES, pending=100_000)


def items(_options):
    """the first and the last 500-item batch of a 10,000-item and of a 100,000-item run"""
    for routes, size in ((TASK_RUNS, 10_000), (RUNS, 100_000)):
        with fresh_tenant() as tenant:
            bot = Bot(tenant)
            ends = zip(*(first_and_last_batch(bot, routes, size) for _ in range(RUNS_PER_SIZE)), strict=True)
            first, last = (reduce(add, batches) for batches in ends)
            yield report.growth(f"{BATCH} items on {routes}", f"first → last of {size:,}", first, last)


def first_and_last_batch(bot, routes, size):
    server = bot.tenant.server
    run = call(server, Step("POST", routes, bot.secret, {}, 201))["id"]
    step = bot.delivering(run, BATCH, routes)
    first, _, last = (sample(server, step, count) for count in (1, size // BATCH - 2, 1))
    expect("the run's items", bot.tenant.get(f"/api/a/bot-runs/{run}")["itemsSucceeded"], size)
    return first, last


def lists(_options):
    """the first page of instances, history and tasks, and a start, at 10,000 and at 100,000 instances"""
    with fresh_tenant(model("approval"), model("straight")) as tenant:
        start = tenant.starting("approval", "RUNNING")

        def at(size):
            tenant.fill(start, size - tenant.total(RUNNING))
            tenant.fill(tenant.starting("straight", "COMPLETED"), size - tenant.total(ENDED))
            pages = {
                "instances": (RUNNING, {"/totalElements": size, "/content/19/status": "RUNNING"}),
                "history": (ENDED, {"/totalElements": size, "/content/19/status": "COMPLETED"}),
                "tasks": ("/api/a/tasks", {"/99/taskDefinitionKey": "approve"}),
            }
            steps = {
                f"first page of {name}": Step("GET", path, tenant.token, expect=full_page)
                for name, (path, full_page) in pages.items()
            }
            works = {name: sample(tenant.server, step, SAMPLES) for name, step in {**steps, "start": start}.items()}
            tenant.expect_instances(running=size + SAMPLES, ended=size)
            return works

        yield from compared("10,000 → 100,000 running, and as many ended", at(10_000), at(100_000))


def variables(_options):
    """a start with a 1 KB and with a 1 MB variable"""

    def start_with(size):
        with fresh_tenant(model("approval")) as tenant:
            # Never the same twice, so that sharing cannot hide its size.
            filler = random_text(size - 32)
            work = sample(
                tenant.server, tenant.starting("approval", "RUNNING", text="{{unique}}" + filler), FEW_SAMPLES
            )
            tenant.expect_instances(running=FEW_SAMPLES)
            kept = tenant.get(f"{RUNNING}/{tenant.get(RUNNING)['content'][0]['id']}")["variables"]["text"]
            expect("the variable was kept whole", kept[32:] == filler, True)
            return work

    yield report.growth("start", "1 KB → 1 MB variable", start_with(1_000), start_with(1_000_000))


def deploys(_options):
    """a deploy of a 100-element and of a 1,000-element model"""

    def deploy(elements):
        with fresh_tenant() as tenant:
            key = "chain{{unique}}"
            step = tenant.deploying(
                chain(key, *[("task", "", "")] * (elements - 2)), expect={"/key": key, "/version": 1}
            )
            work = sample(tenant.server, step, FEW_SAMPLES)
            expect("definitions", len(tenant.get("/api/a/definitions")), FEW_SAMPLES)
            return work

    yield report.growth("deploy", "100 → 1,000 elements", deploy(100), deploy(1_000))
