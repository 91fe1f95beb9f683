"""pg-boss and graphile-worker, talking straight to PostgreSQL: no HTTP and no authentication."""

import json
import os
import shutil
import subprocess

from .. import processes, tools
from ..checks import BenchError, expect
from ..load import Work
from . import programs
from .postgres import postgres

SOURCE = tools.BENCH / "peers/queues"


def drain(peer, queued, claimers, seconds):
    """Claim and complete jobs one at a time. The CPU is that of Node.js and of the database."""
    node = programs.node()
    env = {**os.environ, "PATH": f"{node}{os.pathsep}{os.environ['PATH']}", "NO_LOG_SUCCESS": "1"}
    folder = installed(env)
    version = json.loads((SOURCE / "package.json").read_text())["dependencies"][peer]
    with postgres() as (database, database_pid, url):
        plan = json.dumps({"url": url, "queued": queued, "claimers": claimers, "seconds": seconds})
        with processes.running("node", f"{peer}.js", plan, cwd=folder, env=env, stdout=subprocess.PIPE) as script:

            def next_message():
                line = processes.read_line(script, 300)
                if not line.startswith("{"):
                    raise BenchError(f"{peer} broke off; it printed {line!r}")
                return json.loads(line), processes.cpu_seconds(database_pid)

            (_, cpu_before), (timed, cpu_after), (totals, _) = next_message(), next_message(), next_message()
    expect(f"jobs that {peer} has stored as done", totals["stored"], totals["acknowledged"])
    work = Work(timed["count"], timed["seconds"], timed["cpuSeconds"] + cpu_after - cpu_before)
    return f"{peer} {version} on {database}, {claimers} claimers", work


def installed(env):
    def fill(folder):
        shutil.copytree(SOURCE, folder)
        tools.output("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder, env=env)

    # The scripts are copied too, since Node.js looks for packages beside them.
    return tools.install("queues", "".join(file.read_text() for file in sorted(SOURCE.glob("*.js*"))), fill)
