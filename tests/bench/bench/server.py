"""The server under test."""

import os
import subprocess
from contextlib import contextmanager

from . import processes, tools
from .checks import BenchError

ADMIN = {"email": "admin@example.com", "password": os.urandom(16).hex()}
READY = "Esteira is serving at "


@contextmanager
def serving(data):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ESTEIRA_")}
    env = {**inherited, "ESTEIRA_ADMIN_EMAIL": ADMIN["email"], "ESTEIRA_ADMIN_PASSWORD": ADMIN["password"]}
    command = (tools.SERVER, "serve", "--data", data, "--listen", "127.0.0.1:0")
    with processes.running(*command, env=env, stdout=subprocess.PIPE) as process:
        line = processes.read_line(process, 60)
        if not line.startswith(READY):
            raise BenchError(f"the server did not start; it printed {line!r}")
        yield processes.Server(int(line.rpartition(":")[2]), [process.pid])
