"""Bugsink as it runs on one server: gunicorn takes events, its worker groups them, and both use SQLite."""

import json
import os
import socket
import sqlite3
from contextlib import closing

from .. import processes, tools
from ..checks import expect, wait_until
from ..error_event import EXCEPTION, error_event
from ..load import SORTS, Step, load

#: It accepts events far faster than it groups them, so its load is cut by count to about the time asked for.
EVENTS_PER_SECOND = 100
NEW_PROJECT = "p = Project.objects.create(name='bench', slug='bench'); print(p.id, p.sentry_key.hex)"


def group_events(seconds):
    programs = tools.python_environment("bugsink")
    settings = {"PYTHONPATH": str(tools.BENCH / "peers/bugsink"), "DJANGO_SETTINGS_MODULE": "bugsink_conf"}
    with processes.scratch() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], **settings}}

        def manage(*arguments):
            return tools.output(programs / "bugsink-manage", *arguments, **options)

        manage("migrate")
        manage("migrate", "snappea", "--database=snappea")
        project, key = manage("shell", "--command", NEW_PROJECT).split()[-2:]
        gunicorn = (programs / "gunicorn", f"--bind=fd://{listener.fileno()}", "--workers=2", "--no-control-socket")
        with (
            processes.running(*gunicorn, "bugsink.wsgi", pass_fds=[listener.fileno()], **options) as web,
            processes.running(programs / "bugsink-runsnappea", **options) as worker,
        ):
            server = processes.Server(listener.getsockname()[1], [web.pid, worker.pid])
            work = measure(server, sending(project, key), folder / "db.sqlite3", seconds)
    version = tools.output(programs / "python", "-c", "import importlib.metadata as m; print(m.version('bugsink'))")
    return f"Bugsink {version}", work


def sending(project, key):
    event = error_event(level="error", platform="python", exception={"values": [EXCEPTION]})
    envelope = "\n".join(map(json.dumps, ({"event_id": "{{unique}}"}, {"type": "event"}, event)))
    headers = {"content-type": "application/x-sentry-envelope", "x-sentry-auth": f"Sentry sentry_key={key}"}
    return Step("POST", f"/api/{project}/envelope/", body=envelope, headers=headers, expect={"/id": "{{unique}}"})


def measure(server, step, database, seconds):
    def occurrences():
        with closing(sqlite3.connect(database, timeout=30)) as connection:
            return [count for (count,) in connection.execute("select digested_event_count from issues_issue")]

    def send(count):
        total = sum(occurrences()) + count

        def all_grouped(_sent):
            wait_until("Bugsink to group every event", lambda: sum(occurrences()) >= total, 600, pause=0.05)

        work = load(server, [step], count=count, settle=all_grouped)
        expect("Bugsink's occurrences", sum(occurrences()), total)
        return work

    # Its processes load their code on the first events.
    send(2 * SORTS)
    work = send(int(EVENTS_PER_SECOND * seconds))
    expect("Bugsink's issues", len(occurrences()), SORTS)
    return work
