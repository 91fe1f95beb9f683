"""The functions outside ministack: under AWS's own runtime emulator, with the files that `infra/local` writes."""

import json
import platform
from importlib.resources import files

import requests
from emulator import ministack


def test_a_login_under_the_runtime_interface_emulator(stack, tmp_path):
    stack.write_environment(tmp_path)
    # As `sam local --env-vars` does, which takes only the variables that the template declares.
    overrides = json.loads((tmp_path / "env.json").read_text())["Parameters"]
    declared = {name: overrides[name] for name in stack.configuration("identity")["Environment"]["Variables"]}
    credentials = {name: value for name, value in stack.emulator.settings.items() if name != "AWS_ENDPOINT_URL"}
    assert declared["AWS_ENDPOINT_URL"] == stack.emulator.url

    port, architecture = ministack.free_port(), {"aarch64": "arm64"}.get(platform.machine(), platform.machine())
    command = [
        files("samcli") / f"local/rapid/aws-lambda-rie-{architecture}",
        *("--runtime-interface-emulator-address", f"127.0.0.1:{port}"),
        *("--runtime-api-address", f"127.0.0.1:{ministack.free_port()}"),
        stack.bootstrap("identity"),
    ]
    event = stack.login()
    with ministack.listening(command, port, declared | credentials, tmp_path / "log"):
        answer = requests.post(f"http://127.0.0.1:{port}/2015-03-31/functions/function/invocations", json=event)
    assert answer.json()["statusCode"] == 200, answer.text
    assert json.loads(answer.json()["body"])["accessToken"]
