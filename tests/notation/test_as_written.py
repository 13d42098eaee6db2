"""Notation as people write it: right lines are confirmed, wrong ones are not, and look-alikes raise no alarm."""

from pathlib import Path

import pytest

from derive.verdicts import CONFIRMED
from tests.checking.notes import displayed

LINES = Path(__file__).with_name("as_written.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_a_line(line):
    mark, text = (line[0], line[1:]) if line[0] in "!~?" else ("", line)
    found = displayed(text if "$$" in text else f"$${text}$$")
    assert (found[-1].verdict in CONFIRMED) == (not mark)
    assert mark == "~" or any(relation.alarm for relation in found) == (mark == "!")
