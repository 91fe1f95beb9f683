"""Starting and stopping servers, and reading from Linux what they used."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .checks import BenchError
from .tools import output

# Not under the target folder: PostgreSQL refuses to run as root, and another user may not reach that folder.
SCRATCH = os.environ.get("BENCH_SCRATCH", "/var/tmp")


def file_system():
    kind = output("df", "--output=fstype", SCRATCH).split()[-1]
    if kind in ("tmpfs", "ramfs"):
        raise BenchError(f"{SCRATCH} is in memory, where fsync is free; set BENCH_SCRATCH to a folder on a disk")
    return kind


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="esteira-bench-", dir=SCRATCH) as folder:
        yield Path(folder)


@contextmanager
def running(*command, stop=signal.SIGTERM, **options):
    """Keep a program running for the block. If the block fails, the error ends with the program's log."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, text=True, process_group=0, **{"stdout": log, "stderr": log, **options})
        try:
            yield process
        except BenchError as error:
            log.seek(0)
            error.args = (f"{error}\n--- log of {command[0]}\n{log.read()[-2000:]}",)
            raise
        finally:
            process.send_signal(stop)
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def read_line(process, seconds):
    """The next line that it prints. If none comes in time it is killed, and the line is empty."""
    watchdog = threading.Timer(seconds, process.kill)
    watchdog.start()
    try:
        return process.stdout.readline()
    finally:
        watchdog.cancel()


def cpu_seconds(pid):
    """User and system time of a process and all its descendants, also those that have ended."""
    children, reaped_ticks = defaultdict(list), {}
    for process in map(int, filter(str.isdigit, os.listdir("/proc"))):
        # A process may end while it is being read.
        with suppress(OSError):
            fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
            children[int(fields[1])].append(process)
            reaped_ticks[process] = int(fields[13]) + int(fields[14])
    if pid not in reaped_ticks:
        raise BenchError("the server has ended")
    family, total = [pid], 0
    for process in family:
        family += children[process]
        total += reaped_ticks[process] / os.sysconf("SC_CLK_TCK")
        with suppress(OSError):
            # The id that clock_getcpuclockid(3) returns. It counts nanoseconds, where /proc counts ticks of 10 ms.
            total += time.clock_gettime((~process << 3) | 2)
    return total


@dataclass(frozen=True)
class Server:
    """What answers on a loopback port, and the processes that do its work."""

    port: int
    pids: list

    def cpu_seconds(self):
        return sum(map(cpu_seconds, self.pids))

    def megabytes(self, field):
        """`VmRSS` is the resident memory, and `VmHWM` its peak."""
        lines = [line for pid in self.pids for line in Path(f"/proc/{pid}/status").read_text().splitlines()]
        return sum(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6
