import os
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli import group
from derive.report.sheets.compiling import compile_sheet

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def own_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)


@pytest.fixture
def report():
    """Runs the command in this process, so that the topics are derived only once. Gives its status and messages."""

    def report(*arguments):
        result = CliRunner().invoke(group, ["report", *arguments], standalone_mode=False)
        if hasattr(result.exception, "format_message"):
            return 2, result.exception.format_message()
        if result.exception:
            raise result.exception
        return result.return_value, result.stderr

    return report


@pytest.fixture
def typeset():
    """Compiles a sheet, and fails if anything runs off its page or a glyph is missing."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def typeset(latex):
        log = compile_sheet(latex).log
        assert not re.findall(r"^(?:Overfull|Missing character|LaTeX Warning: Float too large).*", log, re.MULTILINE)
        return log

    return typeset
