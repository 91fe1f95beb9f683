"""Starting, stopping and misconfiguring the binary."""

import json
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from esteira import ADMIN, ADMIN_SETTINGS, BINARY, Client, environment, eventually, new_tenant, serving

TIMER = b"""<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="nap" isExecutable="true">
<startEvent id="s"/><sequenceFlow id="f" sourceRef="s" targetRef="t"/><intermediateCatchEvent id="t">
<timerEventDefinition><timeDuration>PT1S</timeDuration></timerEventDefinition></intermediateCatchEvent>
</process></definitions>"""


def refusal(*arguments, **settings):
    ended = subprocess.run(
        [BINARY, *arguments], check=False, env=environment(**settings), capture_output=True, text=True, timeout=30
    )
    assert ended.returncode == 1
    return ended.stderr


def address(server):
    parts = urlsplit(server.url)
    return parts.hostname, parts.port


def test_a_restart_keeps_the_admin_the_tokens_and_the_timers(tmp_path):
    with serving("serve", "--data", tmp_path / "new/data", **ADMIN_SETTINGS) as server:
        assert "password" not in server.printed
        admin = new_tenant(server.url)
        admin.deploy(TIMER)
        instance = admin.post("/api/a/instances", {"definitionKey": "nap"})["id"]
    with serving(
        "serve", "--data", tmp_path / "new/data", **ADMIN_SETTINGS | {"ESTEIRA_ADMIN_PASSWORD": "another one"}
    ) as server:
        admin.url = server.url
        eventually(lambda: admin.get(f"/api/a/instances/{instance}")["status"] == "COMPLETED")
        assert Client(server.url).send("POST", "/api/auth/login", ADMIN | {"password": "another one"})[0] == 401


def test_only_the_owner_can_open_anything_in_the_data_folder(tmp_path, admin):
    admin.deploy(TIMER + b" " * 100_000)
    modes = {path.name: path.stat().st_mode & 0o077 for path in [tmp_path / "data", *(tmp_path / "data").rglob("*")]}
    assert {"signing.key", "records.sqlite", "records.sqlite-wal", "blobs"} <= modes.keys()
    assert set(modes.values()) == {0}


def test_a_server_that_cannot_start_says_why(tmp_path, server):
    free, other = ("--listen", "127.0.0.1:0"), ("--data", tmp_path / "other")
    assert "another esteira process" in refusal("serve", "--data", tmp_path / "data", *free)
    assert "cannot listen" in refusal("serve", *other, "--listen", urlsplit(server.url).netloc)
    assert "ESTEIRA_ADMIN_PASSWORD" in refusal("serve", *other, *free, ESTEIRA_ADMIN_PASSWORD="short")
    assert "ESTEIRA_PUBLIC_URL" in refusal("serve", *other, *free, ESTEIRA_PUBLIC_URL="example.com")
    (tmp_path / "other/records.sqlite").write_text("not a database" * 100)
    assert "records.sqlite" in refusal("serve", *other, *free)


def test_settings_move_signed_urls_and_turn_screenshots_off(tmp_path):
    settings = {"ESTEIRA_PUBLIC_URL": "https://esteira.example/", "ESTEIRA_SCREENSHOTS": "off"}
    with serving("serve", "--data", tmp_path, **ADMIN_SETTINGS | settings) as server:
        admin = new_tenant(server.url)
        assert admin.post("/api/a/uploads", {"size": 1})["url"].startswith("https://esteira.example/files/")
        agent = Client(server.url, admin.post("/api/a/bots", {"key": "a", "name": "A"})["secret"])
        screenshot = {"id": "0" * 32, "content_type": "image/png", "size_bytes": 1}
        assert agent.send("POST", f"/v1/runs/{agent.post('/v1/runs')['id']}/attachments", screenshot)[0] == 503


def test_stopping_answers_the_request_in_progress(server):
    body = json.dumps(ADMIN).encode()
    with socket.create_connection(address(server)) as idle, socket.create_connection(address(server)) as busy:
        head = (
            f"POST /api/auth/login HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        busy.sendall(head.encode())
        assert busy.recv(1024).startswith(b"HTTP/1.1 100")
        server.send_signal(signal.SIGTERM)
        assert idle.recv(1) == b""
        busy.sendall(body)
        assert busy.recv(1024).startswith(b"HTTP/1.1 200")
    assert server.wait(timeout=30) == 0


@pytest.mark.parametrize("chunked", [False, True])
def test_a_sender_of_too_much_gets_its_413(admin, chunked):
    pieces = [b" " * (1 << 20)] * 12
    status, answer = admin.send("POST", "/api/a/instances", iter(pieces) if chunked else b"".join(pieces))
    assert (status, answer["code"]) == (413, "body_too_large")


def test_an_idle_server_gives_back_the_memory_of_its_logins(server):
    def heap_megabytes():
        return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 1024

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Client(server.url).post("/api/auth/login", ADMIN), range(4)))
    eventually(lambda: heap_megabytes() < 19)


def test_the_printed_document_is_the_served_one(server):
    assert json.loads(subprocess.check_output([BINARY, "openapi"])) == Client(server.url).get("/v3/api-docs")


def test_two_hundred_simultaneous_polls_give_each_run_to_one_agent(admin):
    agent = Client(admin.url, admin.post("/api/a/bots", {"key": "a", "name": "A"})["secret"])
    with ThreadPoolExecutor(200) as pool:
        queued = list(pool.map(lambda _: admin.post("/api/a/bots/a/runs")["id"], range(150)))
        answers = list(pool.map(lambda _: agent.post("/v1/tasks/poll")["runs"], range(200)))
    assert sorted(run["id"] for runs in answers for run in runs) == sorted(queued)
