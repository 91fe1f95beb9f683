"""Size, cold start and memory of the binaries that `sam build` makes."""

import json
import re
import subprocess
from statistics import median

import pytest
from runtime_api import started
from support.deployment import sample
from support.telemetry import envelope, error_event
from support.tenant import INVOICE

STARTS = 21
#: That of Amazon Linux 2023.
NEWEST_GLIBC = 34


def request(method, path, credential, body=None):
    event = sample("web-http") | {"rawPath": path, "body": json.dumps(body) if body else ""}
    event["requestContext"]["http"]["method"] = method
    event["headers"]["authorization"] = f"Bearer {credential}"
    return event


@pytest.fixture
def events(stack, tenant):
    """For each function, an ordinary first event, then the heaviest ones that it takes."""
    tenant.deploy(INVOICE)
    person, bot = tenant.credential, tenant.bot()
    run = bot.post("/v1/runs", {}, 201)["id"]
    items = [{"id": str(n), "seq": n, "status": "succeeded", "payload": {"page": "x" * 8_000}} for n in range(500)]
    start = {"definitionKey": "invoice", "variables": {"number": "1", "page": "x" * 4_000_000}}
    errors = envelope(*(error_event(extra={"page": "x" * 19_000}) for _ in range(50)))
    return {
        "identity": [request("GET", "/api/auth/me", person), stack.login(), stack.login()],
        "process": [sample("process-http", ACCESS_TOKEN=person), request("POST", "/api/a/instances", person, start)],
        "bots": [
            sample("bots-http", BOT_SECRET=bot.credential),
            request("POST", f"/v1/runs/{run}/items", bot.credential, {"items": items}),
        ],
        "telemetry": [
            sample("telemetry-http", BOT_SECRET=bot.credential),
            request("POST", "/v1/ingest", bot.credential, errors),
        ],
        "web": [sample("web-http"), request("GET", "/swagger-ui/swagger-ui-bundle.js", "")],
        "engine": [sample("engine-step-functions")],
        "tick": [sample("tick-schedule")],
        "consumer": [{"Records": sample("consumer-sqs", TENANT_ID=tenant.id)["Records"][:1]}],
    }


def test_functions_start_fast_and_are_small(stack, tap, events, report):
    settings, rows = stack.settings() | tap.settings, {}
    for binary in stack.functions:
        first, *heaviest = events[binary]
        wall, cpu = [], []
        for _ in range(STARTS):
            with tap.watching() as calls, started(stack.bootstrap(binary), settings) as function:
                assert function.invoke(first).get("statusCode", 200) < 300
                wall.append(function.milliseconds)
                cpu.append(function.cpu_milliseconds())
        with started(stack.bootstrap(binary), settings) as function:
            assert all(function.invoke(event).get("statusCode", 200) < 300 for event in [first, *heaviest])
            peak = function.peak_megabytes()
        # The stack's own functions may be busy meanwhile, under the keys of their roles.
        calls = [call for call in calls if call.access_key == settings["AWS_ACCESS_KEY_ID"]]
        megabytes = stack.bootstrap(binary).stat().st_size / 2**20
        rows[binary] = (round(megabytes, 1), round(median(wall)), round(median(cpu)), len(calls), round(peak))
    report(
        ("Function", "Binary, MB", "To first answer, ms", "Its CPU, ms", "Calls in it", "Peak memory, MB"),
        [(f"`{binary}`", *row) for binary, row in rows.items()],
    )
    assert [binary for binary, (_, _, cpu, _, peak) in rows.items() if cpu >= 50 or peak >= 128] == []


def test_the_binaries_run_on_the_glibc_of_lambda(stack):
    for binary in stack.functions:
        needs = subprocess.run(["objdump", "-p", stack.bootstrap(binary)], capture_output=True, text=True, check=True)
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs.stdout))) <= NEWEST_GLIBC
