import pytest
from click.testing import CliRunner

from api.cli import tuonela


@pytest.fixture
def run(database, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TUONELA_DATABASE", database)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(tuonela, [*map(str, arguments)], input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def imported(run):
    return lambda log, *options: run("import", "-", *options, input=log).stdout.strip()
