"""Repeats some work for the seconds that the command line gives, and prints how much was done."""

import json
import sys
import time
from importlib.metadata import version


def repeat(work, seconds):
    count, began, cpu_before = 0, time.monotonic(), time.process_time()
    while time.monotonic() - began < seconds:
        work()
        count += 1
    return {"count": count, "seconds": time.monotonic() - began, "cpu_seconds": time.process_time() - cpu_before}


def measure(work):
    repeat(work, 0.2)
    print(json.dumps({"version": version("SpiffWorkflow"), **repeat(work, float(sys.argv[1]))}))
