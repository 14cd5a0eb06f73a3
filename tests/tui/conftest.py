import io
import subprocess
import sys

import pytest

from tui.cli import main


@pytest.fixture
def nlptutor(monkeypatch, capsys):
    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["nlptutor", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return subprocess.CompletedProcess(arguments, ending.value.code, out, err)

    return run
