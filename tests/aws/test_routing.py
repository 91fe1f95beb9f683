"""Each operation of the OpenAPI document reaches the one function that serves it."""

import json
import re
import subprocess

import pytest
from emulator import template
from support.deployment import sample
from support.tenant import Client

UNKNOWN = ("route_not_found", "method_not_allowed")
ANY_ID = "00000000-0000-7000-8000-000000000000"


def is_served(body):
    return not any(f'"{code}"' in (body or "") for code in UNKNOWN)


def route_groups():
    resources = template.read()["Resources"]
    events = {binary: resources[each]["Properties"].get("Events", {}) for binary, each in template.functions().items()}
    return [binary for binary in events if any(event["Type"] == "HttpApi" for event in events[binary].values())]


def test_each_operation_is_routed_to_the_one_function_that_serves_it(stack):
    anyone, groups, event = Client(stack.url), route_groups(), sample("web-http")
    paths = anyone.get("/v3/api-docs")["paths"]
    whole = subprocess.run([template.TARGET / "debug/esteira", "openapi"], capture_output=True, check=True).stdout
    assert paths == json.loads(whole)["paths"]

    def serves(binary, method, path):
        event["rawPath"], event["requestContext"]["http"]["method"] = path, method
        return is_served(stack.invoke(binary, event).get("body"))

    wrong = []
    for pattern, operations in paths.items():
        for method in map(str.upper, operations):
            path = re.sub(r"\{\w+}", ANY_ID, pattern)
            servers = [binary for binary in groups if serves(binary, method, path)]
            # With one server, an answer through the gateway can only be that one's.
            if len(servers) != 1 or not is_served(anyone.send(method, path).text):
                wrong.append((method, pattern, servers))
    assert wrong == []


@pytest.mark.parametrize(("path", "content_type"), [("", "text/html"), ("/favicon-32x32.png", "image/png")])
def test_swagger_ui_is_served(stack, path, content_type):
    answer = Client(stack.url).send("GET", f"/swagger-ui{path or '.html'}")
    assert (answer.status_code, answer.headers["content-type"].split(";")[0]) == (200, content_type)


def test_an_unknown_path_gets_the_error_format_of_the_product(stack):
    assert Client(stack.url).call("GET", "/api/a/nothing", status=404)["code"] == "route_not_found"
