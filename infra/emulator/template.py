"""Reads template.yaml, and fills it with binaries that cargo has already built."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from samtranslator.yaml_helper import yaml_parse

ROOT = Path(__file__).resolve().parents[2]
TEMPLATE = ROOT / "template.yaml"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")


def read() -> Any:
    return yaml_parse(TEMPLATE.read_text())


def functions() -> dict[str, str]:
    """The logical id of each binary's function."""
    return {
        resource["Metadata"]["BuildProperties"]["Binary"]: logical_id
        for logical_id, resource in read()["Resources"].items()
        if resource["Type"] == "AWS::Serverless::Function"
    }


def with_debug_binaries(folder: Path) -> Path:
    """Lay out what `sam build` would, without its release build. Returns the template there."""
    template = read()
    del template["Globals"]["Function"]["CodeUri"]
    for binary, logical_id in functions().items():
        (folder / logical_id).mkdir(parents=True)
        # With its symbols, a debug binary is too large to deploy.
        subprocess.run(["strip", "-o", folder / logical_id / "bootstrap", TARGET / "debug" / binary], check=True)
        template["Resources"][logical_id]["Properties"]["CodeUri"] = logical_id
    machine = template["Resources"]["StateMachine"]["Properties"]
    machine["DefinitionUri"] = str(ROOT / machine["DefinitionUri"])
    built = folder / TEMPLATE.name
    built.write_text(json.dumps(template))
    return built
