"""A throw-away PostgreSQL with its default settings, fsync included."""

import os
import pwd
import signal
from contextlib import contextmanager

from .. import processes, tools
from ..checks import BenchError, wait_until
from . import programs


@contextmanager
def postgres():
    """Yields its name, its process id and its URL. It has no port, only a socket in a private folder."""
    binaries = programs.postgres()
    with processes.scratch() as folder:
        options, data = {"cwd": folder}, folder / "data"
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        tools.output(
            binaries / "initdb", "-D", data, "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-locale", **options
        )
        command = (binaries / "postgres", "-D", data, "-h", "", "-k", folder, "-p", "5432")
        with processes.running(*command, stop=signal.SIGINT, **options) as server:

            def is_ready():
                if server.poll() is not None:
                    raise BenchError("PostgreSQL did not start")
                status = data / "postmaster.pid"
                return status.exists() and "ready" in status.read_text().split()

            wait_until("PostgreSQL", is_ready)
            name = f"PostgreSQL {(data / 'PG_VERSION').read_text().strip()}"
            yield name, server.pid, f"postgres://bench@/postgres?host={folder}&port=5432"
