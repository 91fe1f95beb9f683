"""Stands between the functions and the emulator, to see their calls and to lose some. Like AWS, it speaks TLS."""

import http.client
import json
import re
import socket
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import certifi
import trustme


@dataclass
class Call:
    access_key: str
    #: As `PutItem`, or for S3 as `GET`.
    operation: str
    path: str
    request: dict
    status: int = 0
    answer: bytes = b""


@dataclass
class Fault:
    operation: str
    times: int
    #: The service acts, and its answer is lost.
    delivered: bool


class Tap(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, emulator_port, folder):
        super().__init__(("127.0.0.1", 0), Relay)
        authority, self.tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(self.tls)
        # With all the public roots, so that a cold start has as many to load as it would on AWS.
        self.roots = folder / "roots.pem"
        self.roots.write_bytes(Path(certifi.where()).read_bytes() + authority.cert_pem.bytes())
        self.settings = {"AWS_ENDPOINT_URL": f"https://127.0.0.1:{self.server_port}", "SSL_CERT_FILE": str(self.roots)}
        self.emulator_port, self.calls, self.fault = emulator_port, [], None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, request, client_address):
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        # A function may be stopped at any moment.
        with suppress(ConnectionError, ssl.SSLEOFError), self.tls.wrap_socket(request, server_side=True) as secured:
            Relay(secured, client_address, self)

    @contextmanager
    def watching(self):
        """Yields a list, which holds the block's calls once it has ended."""
        first, seen = len(self.calls), []
        yield seen
        seen += self.calls[first:]

    @contextmanager
    def failing(self, operation, times=10**6, delivered=False):
        self.fault = fault = Fault(operation, times, delivered)
        try:
            yield
        finally:
            self.fault = None
        assert fault.times < times, f"no {operation} was there to fail"

    def fault_for(self, call):
        fault = self.fault
        if fault and fault.operation == call.operation and fault.times > 0:
            fault.times -= 1
            return fault
        return None


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        target = self.headers.get("x-amz-target")
        signer = re.search(r"Credential=(\w+)", self.headers.get("authorization", "") + unquote(self.path))
        operation = target.partition(".")[2] if target else self.command
        call = Call(signer[1] if signer else "", operation, self.path, json.loads(body) if target else {})
        fault = self.server.fault_for(call)
        if not fault or fault.delivered:
            with closing(http.client.HTTPConnection("127.0.0.1", self.server.emulator_port)) as emulator:
                emulator.request(self.command, self.path, body, dict(self.headers))
                answer = emulator.getresponse()
                call.status, call.answer, headers = answer.status, answer.read(), answer.getheaders()
        self.server.calls.append(call)
        if fault:
            self.close_connection = True
            return
        self.send_response_only(call.status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("content-length", len(call.answer))
        self.end_headers()
        self.wfile.write(call.answer)

    do_GET = do_POST = do_PUT = do_DELETE = do_OPTIONS = relay
