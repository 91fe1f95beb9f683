"""What makes a run fail."""

import time


class BenchError(Exception):
    """The run has no figures to trust."""


def expect(what, found, expected):
    if found != expected:
        raise BenchError(f"{what}: expected {expected}, found {found}")


def wait_until(what, condition, seconds=120, pause=0.02):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if value := condition():
            return value
        time.sleep(pause)
    raise BenchError(f"waited {seconds:.0f} s for {what}")
