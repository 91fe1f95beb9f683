"""The command line."""

import argparse
import signal
import sys
import time

from . import report, tools
from .checks import BenchError
from .workloads import WORKLOADS


def read_options():
    parser = argparse.ArgumentParser(
        prog="tests/bench/run",
        description="Build the release server, load it over HTTP, and print the figures as Markdown. Needs Linux.",
        epilog="workloads:\n" + "\n".join(f"  {name:<14}{run.__doc__}" for name, run in WORKLOADS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help="all of them by default")
    parser.add_argument("--seconds", type=float, default=10, metavar="N", help="of each timed load (default: 10)")
    parser.add_argument("--no-peers", dest="peers", action="store_false", help="measure Esteira alone")
    options = parser.parse_args()
    if unknown := [name for name in options.workloads if name not in WORKLOADS]:
        parser.error(f"no workload is named {', '.join(unknown)}; choose from {', '.join(WORKLOADS)}")
    if not 0.1 <= options.seconds <= 60:
        parser.error("--seconds must be from 0.1 to 60")
    return options


def main():
    options = read_options()
    # As an exception, it stops the servers and removes their data on its way out.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    rows, name = [], "set-up"
    try:
        tools.build()
        heading = report.heading(options)
        for name in options.workloads or WORKLOADS:
            began = time.monotonic()
            rows += WORKLOADS[name](options)
            tools.say(f"{name} took {time.monotonic() - began:.0f} s")
    except BenchError as error:
        sys.exit(f"{name} FAILED: {error}")
    print(heading, *report.tables(rows), sep="\n\n")


main()
