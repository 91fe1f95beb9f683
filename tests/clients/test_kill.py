"""`kill -9` under load, again and again, loses and doubles nothing that was acknowledged."""

import http.client
import itertools
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from esteira import ADMIN_SETTINGS, ROOT, Client, eventually, new_tenant, serving

KILLS = int(os.environ.get("ESTEIRA_KILLS", "8"))


def insist(client, method, path, body=None, headers=None):
    """Send the request until some life of the server answers it."""

    def attempt():
        try:
            return client.send(method, path, body, headers)
        except (OSError, http.client.HTTPException):
            return None

    status, answer = eventually(attempt)
    assert status < 500, answer
    return status, answer


class Office:
    """People and agents at work, and all that the server has acknowledged to them."""

    def __init__(self, admin, agent):
        self.admin, self.agent = admin, agent
        self.closing, self.closed = threading.Event(), threading.Event()
        self.numbers = itertools.count()
        self.started, self.claimed, self.with_item, self.succeeded = {}, [], [], []

    def send_and_approve(self):
        while not self.closing.is_set():
            number = str(next(self.numbers))
            variables = {"number": number, "amount": 1, "xml": "x" * random.choice([1, 1, 1, 80_000])}
            start = {"definitionKey": "invoice", "businessKey": number, "variables": variables}
            instance = insist(self.admin, "POST", "/api/a/instances", start, {"Idempotency-Key": number})[1]["id"]
            self.started[instance] = number
            (task,) = insist(self.admin, "GET", f"/api/a/tasks?processInstanceId={instance}")[1]
            insist(self.admin, "POST", f"/api/a/tasks/{task['id']}/complete", {"variables": {"approved": True}})

    def file(self):
        while not self.closed.is_set():
            runs = insist(self.agent, "POST", "/v1/runs/poll")[1]["runs"]
            for run in runs:
                self.claimed.append(run["id"])
                items = {"items": [{"id": run["params"]["number"], "seq": 0, "status": "succeeded"}]}
                assert insist(self.agent, "POST", f"/v1/runs/{run['id']}/items", items)[0] == 200
                self.with_item.append(run["id"])
                if insist(self.agent, "PATCH", f"/v1/runs/{run['id']}", {"status": "succeeded"})[0] == 200:
                    self.succeeded.append(run["id"])
            if not runs:
                time.sleep(0.02)

    def is_settled(self):
        """Only an invoice whose run was claimed by a poll that got no answer is left, and a person has it."""
        running = self.admin.rows("/api/a/instances")
        tasks = (self.admin.get(f"/api/a/tasks?processInstanceId={instance['id']}") for instance in running)
        return all([task["taskDefinitionKey"] for task in open_tasks] == ["fileByHand"] for open_tasks in tasks)

    def check(self):
        ended = self.admin.rows("/api/a/history/instances")
        instances = ended + self.admin.rows("/api/a/instances")
        assert sorted((row["id"], row["businessKey"]) for row in instances) == sorted(self.started.items())
        runs = {run["id"]: run for run in self.admin.rows("/api/a/bots/fiscal/runs")}
        assert Counter(run["processInstanceId"] for run in runs.values()) == Counter(self.started.keys())
        assert len(set(self.claimed)) == len(self.claimed)
        assert all(runs[run]["itemsSucceeded"] == runs[run]["itemsTotal"] == 1 for run in self.with_item)
        assert all(runs[run]["status"] == "succeeded" for run in self.succeeded)
        filed = {run["processInstanceId"] for run in runs.values() if run["status"] == "succeeded"}
        assert filed == {row["id"] for row in ended}
        assert len(self.succeeded) > KILLS


def test_nothing_acknowledged_is_lost_or_doubled(tmp_path):
    command = ("serve", "--data", tmp_path)
    with serving(*command, **ADMIN_SETTINGS) as first:
        admin, listen = new_tenant(first.url), urlsplit(first.url).netloc
        admin.deploy((ROOT / "examples/invoice.bpmn").read_bytes())
        bot = admin.post("/api/a/bots", {"key": "fiscal", "name": "Fiscal", "silenceTimeoutSeconds": 3})
    office = Office(admin, Client(admin.url, bot["secret"]))
    with ThreadPoolExecutor(8) as pool:
        people = [pool.submit(office.send_and_approve) for _ in range(4)]
        agents = [pool.submit(office.file) for _ in range(4)]
        try:
            for _ in range(KILLS):
                with serving(*command, listen=listen):
                    time.sleep(random.uniform(0.05, 0.6))
            office.closing.set()
            with serving(*command, listen=listen):
                for person in people:
                    person.result()
                # Work that was leased when its worker died waits out the lease.
                eventually(office.is_settled, seconds=90)
                office.closed.set()
                for agent in agents:
                    agent.result()
                office.check()
        finally:
            office.closing.set()
            office.closed.set()
