"""The kinds of row that a workload yields. Each kind makes one Markdown table."""

import os
import platform
import re
from pathlib import Path

from . import processes, tools
from .load import CONNECTIONS


def heading(options):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores ({processor[1] if processor else platform.machine()}), shared with the "
        f"load generator; {processes.file_system()}; load average {os.getloadavg()[0]:.1f} at the start. "
        f"{tools.output(tools.SERVER, '--version')}, {options.seconds:g} s a load, "
        f"{CONNECTIONS} connections unless stated."
    )


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def verdict(met):
    return "met" if met else "**missed**"


def rate(name, work, server):
    return {
        "Workload": name,
        "Done": f"{work.count:,}",
        "Per second": number(work.per_second),
        "Per CPU-second": number(work.per_cpu_second),
        "p50 ms": number(work.percentile(50)),
        "p99 ms": number(work.percentile(99)),
        "Peak MB": number(server.megabytes("VmHWM")),
    }


def beside(name, ours, peer, theirs, *, by, bar=None, aim=None):
    """`by` is the property of both works that the bar is about. A bar or an aim is a ratio of ours to theirs."""
    ratio = getattr(ours, by) / getattr(theirs, by)
    goals = [f"{kind} {goal}: {verdict(ratio >= goal)}" for kind, goal in (("bar", bar), ("aim", aim)) if goal]
    return {
        "Workload": name,
        "Peer": peer,
        "Peer per second": number(theirs.per_second),
        "Peer per CPU-second": number(theirs.per_cpu_second),
        "Ratio per second": number(ours.per_second / theirs.per_second),
        "Ratio per CPU-second": number(ours.per_cpu_second / theirs.per_cpu_second),
        "Goal": f"{by.replace('_cpu_', ' CPU-').replace('_', ' ')}, {', '.join(goals)}",
    }


def ready(store, milliseconds, megabytes, *, bar_ms, bar_mb):
    return {
        "Start on": store,
        "Ready ms": number(milliseconds),
        f"Under {bar_ms} ms": verdict(milliseconds < bar_ms),
        "Idle MB": number(megabytes),
        f"Under {bar_mb} MB": verdict(megabytes < bar_mb),
    }


def growth(name, sizes, small, large):
    def compared(small, large):
        return f"{number(small)} → {number(large)}", f"{large / small:.2f}"

    latency = compared(small.percentile(50), large.percentile(50))
    cpu = compared(1000 / small.per_cpu_second, 1000 / large.per_cpu_second)
    return {
        "Growth": name,
        "Small → large": sizes,
        **dict(zip(("p50 ms", "p50 ratio", "CPU ms", "CPU ratio"), latency + cpu, strict=True)),
    }


def tail(name, work, *, bar_ms):
    p99 = work.percentile(99)
    return {"Request": name, "p99 ms": number(p99), f"Under {bar_ms} ms": verdict(p99 < bar_ms)}


def tables(rows):
    for columns in dict.fromkeys(tuple(row) for row in rows):
        lines = [columns, ["---"] * len(columns), *(row.values() for row in rows if tuple(row) == columns)]
        yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
