import json
import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from derive.cli.fixing import FixError, fix_file, unified_diff
from derive.engine.findings import Edit, FileReport, Fix
from derive.engine.manuscript import Manuscript
from derive.engine.withholding import has_certain_fix, withhold_unsafe


@pytest.fixture
def fixable(finding):
    def fixable(line, column, end_line, end_column, replacement, cell=None):
        edit = Edit(line, column, end_line, end_column, replacement, cell)
        return finding("a = b", line=line, column=column, cell=cell, fix=Fix("", "", (edit,), True, True, True))

    return fixable


def as_read(path):
    return {(str(path), None): path.read_bytes().decode(errors="surrogateescape")}


def certain_fixes(*findings):
    (report,), _ = withhold_unsafe([FileReport("a", list(findings))], Manuscript([]))
    return list(filter(has_certain_fix, report.relations))


def test_only_a_certain_fix_with_edits_is_written(fixable):
    safe = fixable(1, 1, 1, 2, "b")
    assert certain_fixes(safe) == [safe]
    for doubt in ({"certain": False}, {"edits": ()}):
        assert certain_fixes(replace(safe, fix=replace(safe.fix, **doubt))) == []


def test_of_two_links_that_share_a_side_one_is_fixed(fixable):
    first, second, apart = fixable(1, 1, 1, 2, "x"), fixable(1, 5, 1, 6, "y"), fixable(2, 1, 2, 2, "z")
    assert certain_fixes(first, second, apart) == [first, apart]


@pytest.mark.parametrize("bom_was_read", [True, False])
def test_no_other_byte_changes(write, fixable, bom_was_read):
    path = write("a.md", b"\xef\xbb\xbfX caf\xe9\r\n\t\xce\xbc X \x0c\rX\r\nX")
    sources = {key: text if bom_was_read else text[1:] for key, text in as_read(path).items()}
    fix_file("a.md", [fixable(1, 1, 1, 2, "one"), fixable(2, 4, 2, 5, "σ"), fixable(3, 2, 3, 2, "^2")], sources)
    assert path.read_bytes() == b"\xef\xbb\xbfone caf\xe9\r\n\t\xce\xbc \xcf\x83 \x0c\rX\r\nX^2"


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_links_and_permissions_stay(write, fixable):
    target, link = write("real/a.md", "X"), Path("link.md")
    target.chmod(0o640)
    link.symlink_to(target)
    fix_file("link.md", [fixable(1, 1, 1, 2, "Y")], as_read(link))
    assert link.is_symlink() and target.read_text(encoding="utf-8") == "Y"
    assert target.stat().st_mode & 0o777 == 0o640
    assert os.listdir("real") == ["a.md"]


def test_a_failed_write_leaves_the_file_whole(write, fixable, monkeypatch):
    def full(handle):
        raise OSError(28, "No space left on device")

    path = write("folder/a.md", "X")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FixError, match="No space"):
        fix_file(str(path), [fixable(1, 1, 1, 2, "Y")], as_read(path))
    assert path.read_text(encoding="utf-8") == "X" and os.listdir("folder") == ["a.md"]


@pytest.mark.parametrize(
    ("content", "cell"), [("newer", None), ('{"cells": [{"source": "newer"}]}', 1), ('{"cells": []}', 1), ("{", 1)]
)
def test_a_file_saved_since_the_check_is_left(write, fixable, content, cell):
    path = write("a", content)
    with pytest.raises(FixError, match="changed"):
        fix_file("a", [fixable(1, 1, 1, 2, "Y", cell)], {("a", cell): "older"})
    assert path.read_text(encoding="utf-8") == content


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize("as_list", [True, False])
def test_a_notebook_keeps_its_own_spelling(write, fixable, ensure_ascii, as_list):
    def notebook(text):
        decoy = {"cell_type": "code", "source": "X", "outputs": [{"source": "X", "n": 1e-7}]}
        cell = {"metadata": {"source": "]}"}, "source": text.splitlines(True) if as_list else text}
        return json.dumps({"metadata": {"cells": []}, "cells": [decoy, cell]}, indent=3, ensure_ascii=ensure_ascii)

    text = 'é "q"\n😀 \\mu X\nX'
    path = write("a.ipynb", notebook(text))
    fix_file("a.ipynb", [fixable(2, 7, 2, 8, r"\nu", 2), fixable(3, 2, 3, 2, "^2", 2)], {("a.ipynb", 2): text})
    assert path.read_text(encoding="utf-8") == notebook('é "q"\n😀 \\mu \\nu\nX^2')


def test_an_edit_may_span_the_lines_of_a_cell(write, fixable):
    path = write("a.ipynb", '{"cells": [{"source": ["a +\\n", "b = c"]}]}')
    fix_file("a.ipynb", [fixable(1, 3, 2, 2, "- d", 1)], {("a.ipynb", 1): "a +\nb = c"})
    assert "".join(json.loads(path.read_text(encoding="utf-8"))["cells"][0]["source"]) == "a - d = c"


def test_the_diff_is_one_that_patch_reads(write, fixable):
    path = write("week/a.md", "one\r\nX")
    diff = unified_diff(str(path), [fixable(2, 1, 2, 2, "Y")], as_read(path))
    unfinished = "\n\\ No newline at end of file\n"
    assert diff == f"--- week/a.md\n+++ week/a.md\n@@ -1,2 +1,2 @@\n one\r\n-X{unfinished}+Y{unfinished}"
