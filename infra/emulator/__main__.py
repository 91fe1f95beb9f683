"""Deploy template.yaml to an emulator, and write the environment files for `sam local` and `cargo lambda watch`."""

import argparse
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

from . import ministack, template
from .stack import ADMIN_EMAIL, Stack


def main() -> None:
    parser = argparse.ArgumentParser(prog="infra/local", description=__doc__)
    parser.add_argument("--port", type=int, default=4566, help="the emulator's port on 127.0.0.1")
    parser.add_argument("--out", type=Path, default=Path("target/aws"), help="the folder for the environment files")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as folder, ministack.running(options.port, Path(folder)) as emulator:
        stack = Stack(emulator, template.with_debug_binaries(emulator.folder / "build"))
        stack.write_environment(options.out)
        print(f"The API is at '{stack.url}'")
        print(f"The first admin is {ADMIN_EMAIL}, with the password {stack.admin_password()}")
        print(f"The environment files are {options.out}/env.json and {options.out}/lambda.env", flush=True)
        signal.pause()


with suppress(KeyboardInterrupt):
    main()
