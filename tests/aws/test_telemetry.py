"""Errors from /v1/ingest, through SQS and the consumer, to an issue."""

from support.deployment import sample
from support.telemetry import envelope, error_event, settled


def occurrences(stack, tenant):
    settled(stack)
    return [issue["occurrences"] for issue in tenant.get("/api/a/issues")["content"]]


def test_an_error_that_the_queue_got_twice_counts_once(stack, tenant, tap):
    agent = tenant.bot()
    with tap.watching() as calls, tap.failing("SendMessage", times=1, delivered=True):
        agent.post("/v1/ingest", envelope(error_event(), error_event()), 202)
    assert [call.status for call in calls if call.operation == "SendMessage"] == [200, 200]
    assert occurrences(stack, tenant) == [2]


def test_a_large_envelope_goes_by_way_of_the_bucket(stack, tenant, tap):
    events = [error_event(extra={"page": "x" * 7_000}) for _ in range(50)]
    with tap.watching() as calls:
        tenant.bot().post("/v1/ingest", envelope(*events), 202)
        assert occurrences(stack, tenant) == [50]
    assert [call.operation for call in calls if "/messages/" in call.path] == ["PUT", "GET", "DELETE"]


def test_an_envelope_that_the_queue_did_not_take_is_not_acknowledged(stack, tenant, tap):
    agent = tenant.bot()
    with tap.failing("SendMessage"):
        agent.post("/v1/ingest", envelope(error_event()), 502)
    assert occurrences(stack, tenant) == []


def test_a_browser_may_send_errors(stack):
    """API Gateway hands a preflight to the ANY route. ministack refuses every one itself, so this goes to the function."""
    event = sample("telemetry-http") | {"body": ""}
    event["requestContext"]["http"]["method"] = "OPTIONS"
    event["headers"] |= {"origin": "https://app.example.com", "access-control-request-method": "POST"}
    answer = stack.invoke("telemetry", event)
    assert answer["statusCode"] < 300 and answer["headers"]["access-control-allow-origin"]
