"""Timers on the state machine and the tick. Wake-ups that are doubled, late or lost change nothing."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from support.tenant import TIMER, eventually


@pytest.fixture
def timer(tenant):
    """Starts an instance whose timer is due in so many seconds."""
    tenant.deploy(TIMER)
    return lambda seconds: tenant.start("timer", due=(datetime.now(UTC) + timedelta(seconds=seconds)).isoformat())


def assert_fires_once(tenant, instance):
    assert len(eventually(lambda: tenant.tasks(instance))) == 1
    assert tenant.trail(instance) == ["start", "wait", "pay"]


def test_the_state_machine_fires_a_timer_and_not_before_its_time(stack, tenant, timer):
    instance = timer(3)
    assert_fires_once(tenant, instance)
    due = datetime.fromisoformat(tenant.instance(instance)["variables"]["due"])
    fired = datetime.fromisoformat(tenant.get(f"/api/a/history/instances/{instance}/activities")[1]["endTime"])
    assert fired >= due - timedelta(milliseconds=1)
    assert stack.executions_at_rest(tenant) == ["SUCCEEDED"]
    assert json.loads(stack.executions(tenant)[0]["output"])["taken"] == 1


def test_starting_twice_makes_one_execution(stack, tenant, timer, tap):
    with tap.failing("StartExecution", times=1, delivered=True):
        instance = timer(6)
    assert stack.tick()["woken"] >= 1
    assert_fires_once(tenant, instance)
    assert stack.executions_at_rest(tenant) == ["SUCCEEDED"]


def test_early_doubled_and_late_wake_ups_fire_once(stack, tenant, timer):
    instance = timer(5)
    [execution] = stack.executions(tenant)
    early = json.loads(execution["input"]) | {"at": "2020-01-01T00:00:00Z"}

    def wake(_):
        return stack.client("stepfunctions").start_execution(
            stateMachineArn=stack.state_machine, input=json.dumps(early)
        )

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(wake, range(3)))
    assert_fires_once(tenant, instance)
    before = tenant.instance(instance)
    assert stack.invoke("engine", early)["done"]
    assert tenant.instance(instance) == before
    assert_fires_once(tenant, instance)


def test_a_lost_wake_up_is_sent_by_the_tick(stack, tenant, timer, tap):
    with tap.failing("StartExecution"):
        instance = timer(0)
    assert (stack.executions(tenant), tenant.tasks(instance)) == ([], [])
    stack.tick()
    assert_fires_once(tenant, instance)


def test_an_execution_that_died_is_replaced_by_the_schedule(stack, tenant, timer):
    instance = timer(2)
    [execution] = stack.executions(tenant)
    stack.client("stepfunctions").stop_execution(executionArn=execution["executionArn"])
    stack.tick()
    assert (len(stack.executions(tenant)), tenant.tasks(instance)) == (1, [])

    stack.client("events").enable_rule(Name=stack.tick_rule)
    try:
        eventually(lambda: tenant.tasks(instance), seconds=150)
    finally:
        stack.client("events").disable_rule(Name=stack.tick_rule)
    assert_fires_once(tenant, instance)
    assert stack.executions_at_rest(tenant) == ["ABORTED", "SUCCEEDED"]


def test_the_execution_of_a_cancelled_timer_just_ends(stack, tenant, timer):
    instance = timer(3)
    assert tenant.send("DELETE", f"/api/a/instances/{instance}").ok
    assert stack.executions_at_rest(tenant) == ["SUCCEEDED"]
    assert (tenant.instance(instance)["status"], tenant.trail(instance)) == ("CANCELLED", ["start", "wait"])


def test_a_timer_beyond_a_day_has_no_execution_yet(stack, tenant, timer):
    timer(25 * 60 * 60)
    stack.tick()
    assert stack.executions(tenant) == []


def test_the_tick_fails_a_silent_run_and_never_offers_it_again(stack, tenant):
    agent = tenant.bot(silenceTimeoutSeconds=1)
    run = tenant.post("/api/a/bots/fiscal/runs", {}, 201)["id"]
    assert [each["id"] for each in agent.poll()] == [run]
    eventually(lambda: stack.tick() and tenant.get(f"/api/a/bot-runs/{run}")["status"] == "failed")
    assert (agent.poll(), stack.executions(tenant)) == ([], [])
