"""The real binary, and a client for it."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("ESTEIRA_TEST_BINARY", ROOT / "target/debug/esteira"))
ADMIN = {"email": "root@example.com", "password": "correct horse"}
ADMIN_SETTINGS = {"ESTEIRA_ADMIN_EMAIL": ADMIN["email"], "ESTEIRA_ADMIN_PASSWORD": ADMIN["password"]}


def environment(**settings):
    return {
        name: value for name, value in os.environ.items() if not name.startswith(("ESTEIRA_", "HOBOTS_"))
    } | settings


@contextmanager
def running(*command, **options):
    """A process that is killed on the way out, with whatever it has started."""
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def serving(*arguments, until="is serving at", listen="127.0.0.1:0", **settings):
    """A server, with its `url` and what it has `printed` up to the line that holds `until`."""
    with running(BINARY, *arguments, "--listen", listen, env=environment(**settings), stdout=subprocess.PIPE) as server:
        server.printed = ""
        while until not in server.printed:
            line = server.stdout.readline()
            assert line, f"the server ended after printing {server.printed!r}"
            server.printed += line
        server.url = re.search(r"is serving at (\S+)", server.printed)[1]
        yield server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(look, seconds=30):
    """The first true thing that `look` returns."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


class Client:
    def __init__(self, url, token=None):
        self.url, self.token = url, token

    def send(self, method, path, body=None, headers=None):
        """The status and the body, which is decoded when it is JSON."""
        headers = ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | (headers or {})
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=30)
        try:
            connection.request(method, path, json.dumps(body).encode() if isinstance(body, dict) else body, headers)
            answer = connection.getresponse()
            content = answer.read()
            return answer.status, json.loads(content) if answer.getheader(
                "content-type"
            ) == "application/json" else content
        finally:
            connection.close()

    def call(self, method, path, body=None, headers=None):
        status, answer = self.send(method, path, body, headers)
        assert status < 300, f"{method} {path} answered {status} {answer}"
        return answer

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, body=None):
        return self.call("POST", path, body)

    def rows(self, path):
        """Every row of a paged list."""
        rows = []
        for number in range(self.get(f"{path}?size=100")["totalPages"]):
            rows += self.get(f"{path}?size=100&page={number}")["content"]
        return rows

    def deploy(self, model):
        body = b'--cut\r\nContent-Disposition: form-data; name="file"\r\n\r\n' + model + b"\r\n--cut--\r\n"
        return self.call(
            "POST", "/api/a/definitions/deploy", body, {"Content-Type": "multipart/form-data; boundary=cut"}
        )


def new_tenant(url):
    """The admin, in a new tenant."""
    root = Client(url, Client(url).post("/api/auth/login", ADMIN)["accessToken"])
    root.post("/api/admin/tenants", {"slug": "acme", "name": "Acme"})
    return Client(url, root.post("/api/auth/select-tenant", {"tenantSlug": "acme"})["accessToken"])
