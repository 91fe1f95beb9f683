"""SpiffWorkflow, in memory: no HTTP and no database."""

import functools
import json

from .. import tools
from ..load import Work
from ..tenant import model


@functools.cache
def straight(seconds):
    return run("straight", model("straight"), seconds)


def table(xml, seconds):
    return run("table", xml, seconds)


def run(name, xml, seconds):
    python, script = tools.python_environment("spiff") / "python", tools.BENCH / f"peers/spiff/{name}.py"
    result = json.loads(tools.output(python, script, str(seconds), input=xml))
    return f"SpiffWorkflow {result.pop('version')}, {name} in memory", Work(**result)
