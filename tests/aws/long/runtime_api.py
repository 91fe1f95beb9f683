"""The least of Lambda's runtime API: it starts a binary, gives it events one by one, and times it."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path


class Function:
    def __init__(self, listener, process, began):
        self.listener, self.process, self.began = listener, process, began
        self.stream = None

    def invoke(self, event):
        self._receive()
        deadline = int(time.time() + 60) * 1000
        self._send(json.dumps(event), f"lambda-runtime-aws-request-id: 1\r\nlambda-runtime-deadline-ms: {deadline}\r\n")
        request, answer = self._receive()
        self.milliseconds = (time.perf_counter() - self.began) * 1000
        self._send("")
        assert "/response " in request, answer
        return json.loads(answer)

    def cpu_milliseconds(self):
        return (
            sum(int(each.read_text().split()[0]) for each in Path(f"/proc/{self.process.pid}").glob("task/*/schedstat"))
            / 1e6
        )

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def _receive(self):
        connection = self.listener.accept()[0]
        with connection:
            self.stream = connection.makefile("rwb")
        request, length = self.stream.readline().decode(), 0
        while header := self.stream.readline().strip().lower():
            if header.startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
        return request, self.stream.read(length)

    def _send(self, body, headers=""):
        with self.stream as stream:
            stream.write(
                f"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {len(body)}\r\n{headers}\r\n{body}".encode()
            )


@contextmanager
def started(bootstrap, settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        env = settings | {
            "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{listener.getsockname()[1]}",
            "AWS_LAMBDA_FUNCTION_NAME": "measured",
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "128",
            "AWS_LAMBDA_FUNCTION_VERSION": "$LATEST",
        }
        began = time.perf_counter()
        with subprocess.Popen([bootstrap], env=env) as process:
            try:
                yield Function(listener, process, began)
            finally:
                process.kill()
