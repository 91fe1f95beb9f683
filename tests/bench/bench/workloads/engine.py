"""Calls, jobs, scripts, messages and signals, and instances that are large."""

import time

from .. import report
from ..chains import chain, counting, repeated
from ..checks import expect, wait_until
from ..load import Step, Work, load, random_text, sample
from ..tenant import RUNNING, fresh_tenant, model

ASYNC = 'flowable:async="true"'
LISTENERS = 20_000
COMPLETIONS = 100


def calls(options):
    """start an instance that calls the straight model"""
    caller = chain("caller", ("callActivity", 'calledElement="straight" flowable:inheritVariables="true"', ""))
    with fresh_tenant(model("straight"), caller) as tenant:
        work = load(tenant.server, [tenant.starting("caller", "COMPLETED")], seconds=options.seconds)
        yield report.rate("calls", work, tenant.server)
        tenant.expect_instances(ended=2 * work.count)


def jobs(options):
    """start an instance with three async steps, until it has ended"""
    with fresh_tenant(chain("jobs", *[counting(ASYNC)] * 3)) as tenant:
        start = tenant.starting("jobs", "RUNNING", n=0)
        work = load(tenant.server, [start], seconds=options.seconds, settle=tenant.until_all_have_ended)
        yield report.rate("jobs", work, tenant.server)
        tenant.expect_instances(ended=work.count)


def scripts(options):
    """start an instance whose JavaScript sums ten numbers"""
    script = (
        "scriptTask",
        'scriptFormat="javascript" flowable:resultVariable="sum"',
        "<script>items.reduce((a, b) => a + b)</script>",
    )
    with fresh_tenant(chain("scripts", script)) as tenant:
        start = tenant.starting("scripts", "COMPLETED", items=list(range(10)))
        start.expect["/variables/sum"] = 45
        work = load(tenant.server, [start], seconds=options.seconds)
        yield report.rate("scripts", work, tenant.server)
        tenant.expect_instances(ended=work.count)


def messages(options):
    """start an instance, and resume it with a message for its business key"""
    with fresh_tenant(chain("waiting", ("receiveTask", 'messageRef="paid"', ""))) as tenant:
        start = tenant.starting("waiting", "RUNNING")
        start.body["businessKey"] = "{{unique}}"
        message = {"name": "paid", "businessKey": "{{unique}}"}
        send = Step("POST", "/api/a/messages", tenant.token, message, expect={"/instanceId": "{{instance}}"})
        work = load(tenant.server, [start, send], seconds=options.seconds)
        yield report.rate("messages", work, tenant.server)
        tenant.expect_instances(ended=work.count)


def signals(_options):
    """one signal to 2,000 and to 20,000 instances, until all have ended"""

    def broadcast(listeners):
        catch = ("intermediateCatchEvent", "", '<signalEventDefinition signalRef="go"/>')
        with fresh_tenant(chain("listening", catch)) as tenant:
            tenant.fill(tenant.starting("listening", "RUNNING"), listeners)
            began, cpu_before = time.monotonic(), tenant.server.cpu_seconds()
            tenant.until_all_have_ended(tenant.post("/api/a/signals", {"name": "go"}, 202))
            work = whole(Work(1, time.monotonic() - began, tenant.server.cpu_seconds() - cpu_before))
            tenant.expect_instances(ended=listeners)
            return work

    yield report.growth("one signal", "2,000 → 20,000 listeners", broadcast(LISTENERS // 10), broadcast(LISTENERS))


def whole(work):
    """The latency of a single operation is then the time until it has settled."""
    work.latencies_ms[:] = [work.seconds * 1000]
    return work


def iterations(_options):
    """an instance with 1,000 and with 10,000 iterations, and an async loop of 10,000 and of 100,000 steps"""

    def run(task, count):
        with fresh_tenant(chain("p", task(count))) as tenant:
            start = Step("POST", RUNNING, tenant.token, {"definitionKey": "p", "variables": {"n": 0}}, 201)
            work = load(tenant.server, [start], count=1, connections=1, settle=tenant.until_all_have_ended)
            (ended,) = tenant.rows("/api/a/history/instances")
            expect("iterations", tenant.get(f"{RUNNING}/{ended['id']}")["variables"]["n"], count)
            return whole(work)

    for name, task, count in (
        ("iterations in one step", lambda count: counting("", repeated(count)), 1_000),
        ("parallel iterations as jobs", lambda count: counting(ASYNC, repeated(count)), 1_000),
        ("a loop of jobs", lambda count: counting(ASYNC, repeated(count, sequential=True)), 10_000),
    ):
        yield report.growth(name, f"{count:,} → {count * 10:,}", run(task, count), run(task, count * 10))


def steps(_options):
    """completing a task in an instance with a long history, with many open tasks, and with a large variable"""

    def complete(*, open_tasks=1, history=0, size=0):
        tasks = repeated(open_tasks) if open_tasks > 1 else repeated(COMPLETIONS + 1, sequential=True)
        past = counting(ASYNC, repeated(history, sequential=True))
        with fresh_tenant(chain("p", past, ("userTask", "", tasks))) as tenant:
            sample(tenant.server, tenant.starting("p", "RUNNING", n=0, text=random_text(size)), 1)
            wait_until("the first task", lambda: tenant.get("/api/a/tasks?size=1"))
            find = Step("GET", "/api/a/tasks?size=1", tenant.token, keep={"task": "/0/id"})
            done = Step("POST", "/api/a/tasks/{{task}}/complete", tenant.token, {}, expect={"/status": "RUNNING"})
            return load(tenant.server, [find, done], count=COMPLETIONS, connections=1)

    name, plain = "find and complete a task", complete()
    yield report.growth(name, "0 → 100,000 steps of history", plain, complete(history=100_000))
    yield report.growth(name, "0 → 1 MB variable", plain, complete(size=1_000_000))
    yield report.growth(name, "1,000 → 10,000 open tasks", complete(open_tasks=1_000), complete(open_tasks=10_000))
