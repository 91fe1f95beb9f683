"""Building and installing, all of it under the target folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .checks import BenchError

BENCH = Path(__file__).resolve().parent.parent
ROOT = BENCH.parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
INSTALLS = TARGET / "bench"
SERVER = TARGET / "release/esteira"
LOAD = TARGET / "release/esteira-load"


def say(text):
    print(text, file=sys.stderr, flush=True)


def output(*command, timeout=900, **options):
    """Run a command to its end, and return what it printed."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False, **options)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(str(error)) from error
    if done.returncode:
        raise BenchError(f"{command[0]} ended with status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def build():
    say("building the server and the load generator")
    # Apart, or the generator's features would be added to the server's dependencies.
    for package in ([], ["--package", "esteira-load"]):
        output("cargo", "build", "--release", *package, cwd=ROOT, timeout=3600)


def install(name, pins, fill):
    """The folder that `fill(folder)` has set up. It is made again when `pins` changes or an attempt broke off."""
    folder = INSTALLS / name
    stamp = folder / "installed-from"
    if not stamp.exists() or stamp.read_text() != pins:
        say(f"installing {name}")
        shutil.rmtree(folder, ignore_errors=True)
        INSTALLS.mkdir(parents=True, exist_ok=True)
        fill(folder)
        stamp.write_text(pins)
    return folder


def python_environment(peer):
    """The `bin` of a virtual environment with a peer's requirements."""
    requirements = BENCH / "peers" / peer / "requirements.txt"

    def fill(folder):
        output(sys.executable, "-m", "venv", folder)
        output(folder / "bin/pip", "install", "--requirement", requirements)

    return install(peer, requirements.read_text(), fill) / "bin"
