"""A user of the deployed API, and an agent of one of their bots."""

import time
import uuid
from pathlib import Path

import requests
from emulator.stack import ADMIN_EMAIL
from emulator.template import ROOT

INVOICE = ROOT / "examples/invoice.bpmn"
TIMER = Path(__file__).parents[1] / "models/timer.bpmn"


def eventually(look, seconds=45):
    """The first true value of `look`. The emulator's clock cannot be moved, so these tests do wait."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"still {found!r} after {seconds} s"
        time.sleep(0.2)
    return found


class Client:
    def __init__(self, url, credential=""):
        self.url, self.credential = url, credential

    def send(self, method, path, headers=(), **options):
        headers = {"authorization": f"Bearer {self.credential}", **dict(headers)}
        return requests.request(method, self.url + path, headers=headers, timeout=60, **options)

    def call(self, method, path, body=None, status=200, **options):
        answer = self.send(method, path, json=body, **options)
        assert answer.status_code == status, answer.text[:2000]
        return answer.json()

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, body=None, status=200, **options):
        return self.call("POST", path, body, status, **options)


class Agent(Client):
    instance = "one"

    def poll(self):
        return self.post("/v1/runs/poll", {"instance": {"instance_id": self.instance, "version": "4.2.0"}})["runs"]

    def report(self, run, status):
        self.call("PATCH", f"/v1/runs/{run}", {"status": status})


class Tenant(Client):
    """A new tenant, used by the first admin."""

    def __init__(self, stack):
        super().__init__(stack.url)
        login = {"email": ADMIN_EMAIL, "password": stack.admin_password()}
        self.credential, slug = self.post("/api/auth/login", login)["accessToken"], f"t{uuid.uuid4().hex[:12]}"
        self.id = self.post("/api/admin/tenants", {"slug": slug, "name": slug}, 201)["id"]
        self.credential = self.post("/api/auth/select-tenant", {"tenantSlug": slug})["accessToken"]

    def deploy(self, model):
        return self.post("/api/a/definitions/deploy", files={"file": ("model.bpmn", model.read_bytes())})

    def bot(self, **settings):
        made = self.post("/api/a/bots", {"key": "fiscal", "name": "Fiscal", **settings}, 201)
        return Agent(self.url, made["secret"])

    def start(self, key, **variables):
        return self.post("/api/a/instances", {"definitionKey": key, "variables": variables}, 201)["id"]

    def instance(self, instance):
        return self.get(f"/api/a/instances/{instance}")

    def tasks(self, instance):
        return self.get(f"/api/a/tasks?processInstanceId={instance}")

    def approve(self, task):
        self.post(f"/api/a/tasks/{task['id']}/complete", {"variables": {"approved": True}})

    def completed(self, instance):
        eventually(lambda: self.instance(instance)["status"] == "COMPLETED")
        return self.instance(instance)

    def trail(self, instance):
        return [row["activityId"] for row in self.get(f"/api/a/history/instances/{instance}/activities")]
