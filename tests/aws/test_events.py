"""Each sample of events/ is replayed on its deployed function, with its capitalised blanks filled in."""

import json
from datetime import UTC, datetime

from emulator import template
from support.deployment import EVENTS, sample
from support.tenant import INVOICE, TIMER, eventually


def replay(stack, binary, event, status=200):
    answer = stack.invoke(binary, event)
    assert (answer["statusCode"], answer["headers"]["x-request-id"]) == (status, "JKJaXmPLvHcESHA="), answer
    return json.loads(answer["body"])


def test_every_function_has_a_sample_and_every_sample_a_test():
    names = [path.stem for path in EVENTS.glob("*.json")]
    assert {name.split("-")[0] for name in names} == set(template.functions())
    assert [name for name in names if f"test_{name.replace('-', '_')}" not in globals()] == []


def test_identity_http(stack):
    assert replay(stack, "identity", stack.login())["accessToken"]


def test_process_http(stack, tenant):
    tenant.deploy(INVOICE)
    event = sample("process-http", ACCESS_TOKEN=tenant.credential)
    assert replay(stack, "process", event, 201)["variables"]["amount"] == 1500.5


def test_bots_http(stack, tenant):
    agent = tenant.bot()
    run = tenant.post("/api/a/bots/fiscal/runs", {}, 201)["id"]
    event = sample("bots-http", BOT_SECRET=agent.credential)
    assert [each["id"] for each in replay(stack, "bots", event)["runs"]] == [run]


def test_telemetry_http(stack, tenant):
    replay(stack, "telemetry", sample("telemetry-http", BOT_SECRET=tenant.bot().credential), 202)
    assert [issue["occurrences"] for issue in eventually(lambda: tenant.get("/api/a/issues")["content"])] == [1]


def test_web_http(stack):
    assert replay(stack, "web", sample("web-http"))["info"]["title"] == "Esteira"


def test_engine_step_functions(stack, tenant, tap):
    event = sample("engine-step-functions")
    assert stack.invoke("engine", event) == event | {"taken": 1, "done": True}

    tenant.deploy(TIMER)
    with tap.watching() as calls, tap.failing("StartExecution"):
        instance = tenant.start("timer", due=datetime.now(UTC).isoformat())
    real = json.loads(calls[-1].request["input"])
    assert real.keys() == event.keys()
    assert stack.invoke("engine", event | {"key": real["key"]})["done"]
    assert tenant.trail(instance) == ["start", "wait", "pay"]


def test_tick_schedule(stack, tenant, tap):
    tenant.deploy(TIMER)
    with tap.failing("StartExecution"):
        tenant.start("timer", due=datetime.now(UTC).isoformat())
    assert stack.invoke("tick", sample("tick-schedule"))["woken"] >= 1
    assert len(stack.executions(tenant)) == 1


def test_consumer_sqs(stack, tenant):
    event = sample("consumer-sqs", TENANT_ID=tenant.id)
    unreadable = event["Records"][-1]["messageId"]
    assert stack.invoke("consumer", event) == {"batchItemFailures": [{"itemIdentifier": unreadable}]}
    assert [issue["occurrences"] for issue in tenant.get("/api/a/issues")["content"]] == [1]
