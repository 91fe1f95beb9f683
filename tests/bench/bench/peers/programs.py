"""Node.js and PostgreSQL: the machine's own where they will do, else conda-forge's."""

import os
import shutil
from glob import glob
from pathlib import Path

from .. import tools
from ..checks import BenchError

OLDEST_NODE = (22, 18)


def from_conda(package, version):
    def fill(folder):
        if not shutil.which("micromamba"):
            raise BenchError(f"install {package} {version}, or micromamba so that it can be installed for you")
        channel = ("--override-channels", "--channel", "conda-forge")
        tools.output("micromamba", "create", "--yes", "--prefix", folder, *channel, f"{package}={version}")

    return tools.install(package, version, fill) / "bin"


def node():
    """The folder of `node` and `npm`."""
    if found := shutil.which("node"):
        version = tools.output(found, "--version").removeprefix("v").split(".")
        if tuple(map(int, version[:2])) >= OLDEST_NODE:
            return Path(found).parent
    return from_conda("nodejs", "22.22.3")


def postgres():
    """The folder of `initdb` and `postgres`."""
    # Debian keeps them off the path.
    folders = [os.environ["PATH"], *sorted(glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    found = shutil.which("initdb", path=os.pathsep.join(folders))
    return Path(found).resolve().parent if found else from_conda("postgresql", "15.18")
