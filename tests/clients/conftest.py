import subprocess
import sys

import pytest
from esteira import ADMIN_SETTINGS, ROOT, new_tenant, serving


@pytest.fixture
def server(tmp_path):
    with serving("serve", "--data", tmp_path / "data", **ADMIN_SETTINGS) as server:
        yield server


@pytest.fixture
def admin(server):
    return new_tenant(server.url)


@pytest.fixture(scope="session")
def sdk():
    """Gives the folder that holds a release of the hobots SDK, installing it on first use."""

    def folder_of(release):
        folder = ROOT / "target/hobots" / release
        if not folder.exists():
            subprocess.run(
                [sys.executable, "-m", "pip", "install", "-q", "--target", folder, f"hobots=={release}"], check=True
            )
        return str(folder)

    return folder_of
