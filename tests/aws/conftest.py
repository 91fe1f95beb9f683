import pytest
from emulator import ministack, template
from support.deployment import Deployment
from support.hot_requests import measure
from support.tap import Tap
from support.tenant import Tenant


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="test and measure the release binaries of `sam build`")


def pytest_ignore_collect(collection_path, config):
    return True if collection_path.name == "long" and not config.getoption("--long") else None


@pytest.fixture(scope="session")
def tap(tmp_path_factory):
    with Tap(ministack.free_port(), tmp_path_factory.mktemp("tap")) as tap, pytest.MonkeyPatch.context() as patch:
        # Signed URLs lead to it.
        patch.setenv("REQUESTS_CA_BUNDLE", str(tap.roots))
        yield tap


@pytest.fixture(scope="session")
def emulator(tap, tmp_path_factory):
    with ministack.running(tap.emulator_port, tmp_path_factory.mktemp("emulator"), tap.settings) as emulator:
        yield emulator


@pytest.fixture(scope="session")
def stack(emulator, pytestconfig):
    folder = emulator.folder / "build"
    if not pytestconfig.getoption("--long"):
        return Deployment(emulator, template.with_debug_binaries(folder))
    emulator.sam("build", "--template-file", template.TEMPLATE, "--build-dir", folder)
    return Deployment(emulator, folder / template.TEMPLATE.name)


@pytest.fixture
def tenant(stack):
    return Tenant(stack)


@pytest.fixture(autouse=True)
def each_policy_covers_the_calls_of_its_function(tap):
    """The emulator enforces the template's roles. Some refusals, as of a wake-up, would show nowhere else."""
    with tap.watching() as calls:
        yield
    assert [(call.operation, call.answer) for call in calls if b"AccessDenied" in call.answer[:500]] == []


@pytest.fixture(scope="session")
def hot_requests(stack, tap):
    return measure(stack, tap)
