import pytest

FIGURES = pytest.StashKey[list]()


@pytest.fixture
def report(pytestconfig):
    """Adds a Markdown table to what the run prints at its end."""

    def add(heading, rows):
        lines = [heading, ["---"] * len(heading), *rows]
        table = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
        pytestconfig.stash.setdefault(FIGURES, []).append(table)

    return add


def pytest_terminal_summary(terminalreporter, config):
    for table in config.stash.get(FIGURES, []):
        terminalreporter.write_line(f"\n{table}")
