import json
import shlex

import pytest

from touchline.cli.main import main


@pytest.fixture
def touchline(capsys, tmp_path, monkeypatch):
    """Runs a command line that must succeed, in an empty folder; returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        assert main(shlex.split(line)) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return run
