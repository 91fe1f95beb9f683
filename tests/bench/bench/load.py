"""Describing requests, and having the load generator repeat them."""

import json
import math
import os
import time
from dataclasses import astuple, dataclass, field

from . import tools
from .checks import expect

CONNECTIONS = 64
SORTS = 16


@dataclass(frozen=True)
class Step:
    """One request and the answer it must get.

    In the path, the body and the expected values, `{{name}}` is what an earlier step kept,
    `{{unique}}` is 32 hexadecimal digits that differ for each operation, and `{{sort}}` counts round below `SORTS`.
    """

    method: str
    path: str
    token: str | None = None
    #: Text is sent as it is, anything else as JSON.
    body: object = ""
    status: int = 200
    #: JSON pointer to value. What is absent counts as None.
    expect: dict = field(default_factory=dict)
    #: Name to the JSON pointer of a string.
    keep: dict = field(default_factory=dict)
    #: Ask again every 5 ms until the answer is as expected.
    wait: bool = False
    headers: dict = field(default_factory=dict)

    def planned(self):
        bearer = {"authorization": f"Bearer {self.token}"} if self.token else {}
        headers = {"content-type": "application/json", **bearer, **self.headers}
        return {
            **{name: getattr(self, name) for name in ("method", "path", "status", "keep", "wait")},
            "headers": "".join(f"{name}: {value}\r\n" for name, value in headers.items()),
            "body": self.body if isinstance(self.body, str) else json.dumps(self.body),
            "expect": {pointer: json.dumps(value) for pointer, value in self.expect.items()},
        }


@dataclass(frozen=True)
class Work:
    count: int
    seconds: float
    cpu_seconds: float
    latencies_ms: list = field(default_factory=list)

    @property
    def per_second(self):
        return self.count / self.seconds

    @property
    def per_cpu_second(self):
        return self.count / self.cpu_seconds

    def __add__(self, other):
        return Work(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    def percentile(self, percent):
        return sorted(self.latencies_ms)[math.ceil(len(self.latencies_ms) * percent / 100) - 1]


def load(server, steps, *, seconds=None, count=None, connections=CONNECTIONS, settle=None):
    """Repeat the steps for `seconds` or `count` times, whichever ends first.

    `settle(acknowledged)` waits for work that goes on after its answer. Its time and CPU count too.
    """
    plan = {
        "address": f"127.0.0.1:{server.port}",
        "connections": connections,
        "seconds": seconds or 600,
        "most": count or 5_000_000,
        "sorts": SORTS,
        "steps": [step.planned() for step in steps],
    }
    cpu_before = server.cpu_seconds()
    printed = tools.output(tools.LOAD, input=json.dumps(plan))
    answered = time.monotonic()
    outcome = json.loads(printed)
    latencies = [micros / 1000 for micros in outcome["latencies_us"]]
    if seconds is None:
        expect("operations done in time", len(latencies), count)
    if settle:
        settle(len(latencies))
        outcome["seconds"] += time.monotonic() - answered
    return Work(len(latencies), outcome["seconds"], server.cpu_seconds() - cpu_before, latencies)


def sample(server, step, count):
    """What a request costs when it is alone on the server."""
    return load(server, [step], count=count, connections=1)


def random_text(size):
    """Text whose size compression cannot hide."""
    return os.urandom(size // 2).hex()
