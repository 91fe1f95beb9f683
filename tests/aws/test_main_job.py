"""The invoice example through the gateway, the functions and the state machine."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from emulator.stack import ADMIN_EMAIL
from emulator.template import ROOT
from support.tenant import INVOICE, Client


def test_a_person_approves_an_invoice_and_the_real_sdk_files_it(stack, tenant):
    tenant.deploy(INVOICE)
    agent = tenant.bot()
    instance = tenant.start("invoice", number="123", amount=1500.5)
    [task] = tenant.tasks(instance)
    tenant.approve(task)
    assert stack.executions(tenant) == [], "waiting for a person or a bot needs no execution"

    env = {"HOBOTS_API_URL": stack.url, "HOBOTS_CLIENT_SECRET": agent.credential}
    with subprocess.Popen([sys.executable, ROOT / "examples/bot.py"], env=env) as bot:
        try:
            run = tenant.completed(instance)["variables"]["run"]
        finally:
            bot.kill()

    assert (run["status"], [item["id"] for item in run["items"]]) == ("succeeded", ["123"]), run
    assert tenant.trail(instance) == ["start", "approve", "decision", "file", "filed"]
    assert stack.executions_at_rest(tenant) == ["SUCCEEDED"]


def test_polls_in_separate_processes_never_share_a_run(tenant):
    agent = tenant.bot()
    queued = [tenant.post("/api/a/bots/fiscal/runs", {}, 201)["id"] for _ in range(8)]
    with ThreadPoolExecutor(6) as pool:
        polled = list(pool.map(lambda _: agent.poll(), range(18)))
    assert sorted(run["id"] for runs in polled for run in runs) == sorted(queued)


def test_a_start_whose_commit_is_answered_to_nobody_makes_one_instance(tenant, tap):
    tenant.deploy(INVOICE)
    with tap.failing("TransactWriteItems", times=2, delivered=True):
        instance = tenant.start("invoice", number="1", amount=1)
    page = tenant.get("/api/a/instances")
    assert ([row["id"] for row in page["content"]], page["totalElements"]) == ([instance], 1)


def test_the_first_admin_has_only_the_generated_password(stack):
    anyone = Client(stack.url)
    anyone.post("/api/auth/login", {"email": ADMIN_EMAIL, "password": "not the password"}, 401)
    anyone.credential = anyone.post("/api/auth/login", {"email": ADMIN_EMAIL, "password": stack.admin_password()})[
        "accessToken"
    ]
    assert [user["email"] for user in anyone.get("/api/admin/users")["content"]] == [ADMIN_EMAIL]
