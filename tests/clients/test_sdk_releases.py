"""Four releases of the real agent SDK, each through all that a bot does."""

import base64
import struct
import sys
import zlib
from contextlib import contextmanager
from pathlib import Path

import pytest
from esteira import Client, environment, eventually, running


def png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(b"\0\0")) + chunk(b"IEND", b"")


@contextmanager
def bot_at_work(admin, sdk_folder):
    secret = admin.post("/api/a/bots", {"key": "fiscal", "name": "Fiscal"})["secret"]
    settings = {"HOBOTS_API_URL": admin.url, "HOBOTS_CLIENT_SECRET": secret, "PIXEL": base64.b64encode(png()).decode()}
    with running(
        sys.executable, Path(__file__).with_name("sdk_bot.py"), env=environment(PYTHONPATH=sdk_folder, **settings)
    ):
        yield


def queue(admin, **params):
    return "/api/a/bot-runs/" + admin.post("/api/a/bots/fiscal/runs", {"task": "emitir-nf", "params": params})["id"]


def ended(admin, run):
    eventually(lambda: admin.get(run)["finishedAt"])
    return admin.get(run)


@pytest.mark.parametrize("release", ["1.2.0", "2.0.1", "3.3.1", "4.2.0"])
def test_a_release_works_from_poll_to_telemetry(admin, sdk, release):
    with bot_at_work(admin, sdk(release)):
        waiting, delivering, failing = (queue(admin, do=what) for what in ("wait", "deliver", "fail"))
        eventually(lambda: "aguardando" in [line["message"] for line in admin.rows(f"{waiting}/logs")])
        admin.post(f"{waiting}/cancel")

        # It does one run at a time, so the next one ending shows that it heard of the cancel.
        run = ended(admin, delivering)
        assert (admin.get(waiting)["status"], run["status"], run["agentInstanceId"]) == (
            "canceled",
            "succeeded",
            "worker",
        )
        counts = ["itemsTotal", "itemsSucceeded", "itemsFailed", "itemsOccurrence", "refusedItemBatches"]
        assert [run[count] for count in counts] == [3, 1, 1, 1, 0]
        assert admin.rows(f"{delivering}/items")[0]["payload"] == {"numero": "1", "peso": None}
        assert "emissão iniciada" in [line["message"] for line in admin.rows(f"{delivering}/logs")]
        (screenshot,) = admin.rows(f"{delivering}/attachments")
        assert (screenshot["status"], screenshot["caption"]) == ("uploaded", "portal")
        assert Client(admin.url).get(screenshot["url"].removeprefix(admin.url)) == png()

        error = ended(admin, failing)["error"]
        assert (error["type"], error["message"]) == ("ValueError", "nota inválida")

        eventually(lambda: any("KeyError" in issue["title"] for issue in admin.rows("/api/a/issues")))
        (transaction,) = eventually(lambda: [row for row in admin.rows("/api/a/transactions") if row["count"] == 3])
        samples = admin.get(f"/api/a/transactions/{transaction['id']}/samples")
        assert "portal" in [step["op"] for sample in samples for step in sample["steps"]]
        (instance,) = admin.rows("/api/a/bots/fiscal/instances")
        assert (instance["instanceId"], instance["online"], instance["version"]) == ("worker", True, release)
        # A poll carries no name, so this came from a heartbeat.
        assert eventually(lambda: admin.rows("/api/a/bots/fiscal/instances")[0]["name"]) == "worker"


def test_sdk_4_reads_a_file_parameter(admin, sdk):
    with bot_at_work(admin, sdk("4.2.0")):
        ticket = admin.post("/api/a/bots/fiscal/files", {"name": "nota.txt", "size": 4, "contentType": "text/plain"})
        Client(admin.url).call("PUT", ticket["url"].removeprefix(admin.url), b"nota", ticket["headers"])
        run = queue(admin, do="read", nota=ticket["file"])
        assert ended(admin, run)["status"] == "succeeded"
        assert admin.rows(f"{run}/items")[0]["payload"] == {"text": "nota"}
