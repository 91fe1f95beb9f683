"""Starts the emulator on loopback, and makes clients that can reach nothing else."""

import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import boto3

REGION = "us-east-1"
START_SECONDS = 60


class Emulator:
    def __init__(self, port: int, folder: Path) -> None:
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.folder = folder
        self.pid = 0
        # Replaces whatever would point a program at a real account.
        self.settings = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_SESSION_TOKEN": "",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def environment(self) -> dict[str, str]:
        """For a child process."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        no_profiles = {"AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}
        return inherited | no_profiles | self.settings | {"AWS_DEFAULT_REGION": REGION}

    def client(self, service: str) -> Any:
        return _client(service, self.url)

    def sam(self, *arguments: str | Path) -> str:
        """Run the SAM CLI, with its telemetry and its search for a newer release turned off."""
        home = self.folder / "sam"
        home.mkdir(exist_ok=True)
        (home / "metadata.json").write_text(json.dumps({"lastVersionCheck": time.time(), "telemetryEnabled": False}))
        quiet = {"__SAM_CLI_APP_DIR": str(home), "SAM_CLI_TELEMETRY": "0", "SAM_CLI_POLL_DELAY": "0.5"}
        done = subprocess.run(
            ["sam", *arguments], env=self.environment() | quiet, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(f"sam {arguments[0]} failed:\n{done.stdout[-6000:]}{done.stderr[-6000:]}")
        return done.stdout


@cache
def _client(service: str, url: str) -> Any:
    session: Any = boto3.Session(aws_access_key_id="test", aws_secret_access_key="test", region_name=REGION)
    return session.client(service, endpoint_url=url)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def listening(command: Sequence[str | Path], port: int, env: Mapping[str, str], log: Path) -> Iterator[int]:
    """Keep a server and its children running for the block, which begins once it listens. Yields its process id."""
    with log.open("w") as output:
        server = subprocess.Popen(command, env=env, stdout=output, stderr=output, process_group=0)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.05)
        yield server.pid
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(port: int, folder: Path, for_functions: Mapping[str, str] | None = None) -> Iterator[Emulator]:
    """Deployed functions inherit the emulator's environment, to which `for_functions` is added."""
    if _listens(port):
        raise RuntimeError(f"port {port} is in use")
    emulator = Emulator(port, folder)
    env = emulator.environment() | {
        **(for_functions or {}),
        # Checks signatures, and holds each function to its role.
        "AUTH": "true",
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "DOCKER_HOST": "unix:///nonexistent",
        "TMPDIR": str(folder),
    }
    with listening(["ministack"], port, env, folder / "ministack.log") as emulator.pid:
        yield emulator
