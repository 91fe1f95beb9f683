"""A tenant's bot, and the steps of its agent."""

from collections import Counter

from .checks import expect
from .load import Step

#: The newest SDK's routes, and the contract's.
RUNS, TASK_RUNS = "/v1/runs", "/v1/tasks/runs"


class Bot:
    def __init__(self, tenant, key="bench"):
        self.tenant, self.runs = tenant, f"/api/a/bots/{key}/runs"
        self.secret = tenant.post("/api/a/bots", {"key": key, "name": key}, 201)["secret"]

    def queue(self, task, count):
        body = {"task": task, "params": {"number": "{{unique}}"}}
        self.tenant.fill(Step("POST", self.runs, self.tenant.token, body, 201, expect={"/status": "pending"}), count)

    def polling(self, task, **checks):
        body = {"instance": {"instance_id": "agent-{{sort}}", "version": "4.2.0"}, "max": 1, "tasks": [task]}
        return Step("POST", f"{RUNS}/poll", self.secret, body, **checks)

    def claiming(self, task):
        return self.polling(task, expect={"/runs/0/task": task, "/runs/1": None}, keep={"run": "/runs/0/id"})

    def delivering(self, run, count, routes=RUNS):
        items = [
            {"id": "{{unique}}-" + str(seq), "seq": seq, "status": "succeeded", "payload": {"invoice": seq}}
            for seq in range(count)
        ]
        receipt = {"/accepted": count, "/duplicates": 0}
        return Step("POST", f"{routes}/{run}/items", self.secret, {"items": items}, expect=receipt)

    def finishing(self):
        return Step("PATCH", RUNS + "/{{run}}", self.secret, {"status": "succeeded"}, expect={"/ok": True})

    def expect_runs(self, **by_status):
        expect("runs by status", Counter(run["status"] for run in self.tenant.rows(self.runs)), Counter(by_status))
