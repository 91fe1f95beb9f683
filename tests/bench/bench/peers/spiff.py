"""SpiffWorkflow, in memory: no HTTP and no database."""

import functools
import json

from .. import tools
from ..load import Work
from ..tenant import model


@functools.cache
def straight(seconds):
    python, script = tools.python_environment("spiff") / "python", tools.BENCH / "peers/spiff/straight.py"
    result = json.loads(tools.output(python, script, str(seconds), input=model("straight")))
    return f"SpiffWorkflow {result.pop('version')}, straight in memory", Work(**result)
