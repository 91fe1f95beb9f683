"""A tenant on a fresh server: the calls that set a workload up and check it afterwards."""

import http.client
import json
from contextlib import closing, contextmanager

from . import processes, tools
from .checks import BenchError, expect, wait_until
from .load import Step, load
from .server import ADMIN, serving

RUNNING = "/api/a/instances"
ENDED = "/api/a/history/instances"
MEMBER = {"email": "member@example.com", "password": ADMIN["password"]}


def call(server, step):
    """Send one step, check its status, and return the answer."""
    planned = step.planned()
    headers = dict(line.split(": ", 1) for line in planned["headers"].splitlines())
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
            connection.request(step.method, step.path, planned["body"].encode(), headers)
            answer = connection.getresponse()
            text = answer.read().decode()
    except (OSError, http.client.HTTPException) as error:
        raise BenchError(f"{step.method} {step.path}: {error!r}") from error
    expect(f"{step.method} {step.path} answered {text[:500]}; its status", answer.status, step.status)
    return json.loads(text or "null")


def model(name):
    return (tools.BENCH / "models" / f"{name}.bpmn").read_text()


class Tenant:
    """Its calls are those of an ordinary member with the role ADMIN, and not the super admin's."""

    def __init__(self, server):
        self.server, self.token = server, None
        self.token = self.root = self.post("/api/auth/login", ADMIN)["accessToken"]
        self.id = self.post("/api/admin/tenants", {"slug": "bench", "name": "Bench"}, 201)["id"]
        self.token = self.hire(MEMBER, "ADMIN")

    def hire(self, account, role, **standing):
        """The token of a new member. `standing` is what an admin then changes of them."""

        def post(path, token, body, status=200):
            return call(self.server, Step("POST", path, token, body, status))

        user = post("/api/admin/users", self.root, {**account, "firstName": "Member"}, 201)
        member = post(f"/api/admin/tenants/{self.id}/members", self.root, {"userId": user["id"], "role": role}, 201)
        if standing:
            call(self.server, Step("PATCH", f"/api/a/members/{member['id']}", self.token, standing))
        outside = post("/api/auth/login", None, account)["accessToken"]
        return post("/api/auth/select-tenant", outside, {"tenantSlug": "bench"})["accessToken"]

    def get(self, path):
        return call(self.server, Step("GET", path, self.token))

    def post(self, path, body, status=200):
        return call(self.server, Step("POST", path, self.token, body, status))

    def total(self, path):
        return self.get(f"{path}?size=1")["totalElements"]

    def rows(self, path):
        """Every row of a list. They must be as many as its total says."""
        page = self.get(f"{path}?size=100")
        rows, total = page["content"], page["totalElements"]
        while page.get("next") and len(rows) <= total:
            page = self.get(f"{path}?size=100&after={page['next']}")
            rows += page["content"]
        expect(f"distinct rows of {path}", len({row["id"] for row in rows}), total)
        return rows

    def fill(self, step, count):
        load(self.server, [step], count=count)

    def until_all_have_ended(self, _started):
        wait_until("the last instance", lambda: self.total(RUNNING) == 0, pause=0.005)

    def expect_instances(self, *, running=0, ended=0):
        expect("running instances", self.total(RUNNING), running)
        expect("ended instances", self.total(ENDED), ended)

    def deploy(self, xml):
        call(self.server, self.deploying(xml))

    def deploying(self, xml, path="/api/a/definitions/deploy", **checks):
        body = f'--part\r\nContent-Disposition: form-data; name="file"; filename="a.bpmn"\r\n\r\n{xml}\r\n--part--\r\n'
        headers = {"content-type": "multipart/form-data; boundary=part"}
        return Step("POST", path, self.token, body, headers=headers, **checks)

    def starting(self, key, status, **variables):
        """The step that starts an instance, which must then have this status."""
        body = {"definitionKey": key, "variables": {"amount": 250, **variables}}
        return Step("POST", RUNNING, self.token, body, 201, expect={"/status": status}, keep={"instance": "/id"})

    def approving(self, status):
        """The steps that find and complete the one task of the instance just started."""
        found = {"/0/processInstanceId": "{{instance}}", "/1": None}
        approved = {"variables": {"approved": True}}
        return [
            Step(
                "GET", "/api/a/tasks?processInstanceId={{instance}}", self.token, expect=found, keep={"task": "/0/id"}
            ),
            Step("POST", "/api/a/tasks/{{task}}/complete", self.token, approved, expect={"/status": status}),
        ]


@contextmanager
def fresh_tenant(*models):
    with processes.scratch() as data, serving(data) as server:
        tenant = Tenant(server)
        for xml in models:
            tenant.deploy(xml)
        yield tenant
