"""What the README and the demo tell a new user to type, typed into a shell."""

import json
import re
import signal
import subprocess

import pytest
from esteira import ROOT, environment, running, serving


def shown_last(script, folder, **settings):
    """Run the script, and return the JSON that it printed last."""
    with (
        open(folder / "output", "w") as output,
        running("bash", "-ec", script, cwd=folder, env=environment(**settings), stdout=output) as shell,
    ):
        assert shell.wait(timeout=240) == 0
    printed = (folder / "output").read_text()
    assert '"code"' not in printed, f"a request failed: {printed}"
    return json.loads(printed[printed.rindex('{"id"', 0, printed.rindex('"definitionKey"')) :])


def assert_filed(instance):
    assert instance["status"] == "COMPLETED"
    run = instance["variables"]["run"]
    assert (run["status"], run["itemsSucceeded"]) == ("succeeded", 1)
    assert (run["items"][0]["id"], run["items"][0]["payload"]) == ("123", {"amount": 1500.5})


@pytest.mark.parametrize("release", ["4.2.0", "3.3.1"])
def test_the_readme_takes_a_new_user_through_the_main_job(tmp_path, release):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "pin").write_text(f"hobots=={release}")
    script = re.search(r"```bash\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    with serving("--data", tmp_path / "data") as server:
        password = re.search(r"only once: (\S+)", server.printed)[1]
        script = script.replace("http://127.0.0.1:8080", server.url)
        assert_filed(shown_last(script, tmp_path, PASSWORD=password, PIP_CONSTRAINT=str(tmp_path / "pin")))
    installed = [tmp_path / ".venv/bin/python", "-c", "import hobots; print(hobots.__version__)"]
    assert subprocess.check_output(installed, text=True).strip() == release


def test_the_demo_says_what_to_do_and_leaves_nothing_behind(tmp_path, sdk):
    (tmp_path / "temporary").mkdir()
    with serving("demo", until="sleep 1", TMPDIR=str(tmp_path / "temporary")) as demo:
        lines = (demo.printed + demo.stdout.readline()).splitlines()
        script = "\n".join(line for line in lines if line.startswith("    "))
        assert_filed(shown_last(script, tmp_path, PYTHONPATH=sdk("4.2.0")))
        demo.send_signal(signal.SIGINT)
        assert demo.wait(timeout=30) == 0
    assert list((tmp_path / "temporary").iterdir()) == []
