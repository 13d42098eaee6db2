"""Each spelling in `declared.txt` is read as its author means it. The truth of each line is plain mathematics."""

from pathlib import Path

import pytest

from derive.elaborate import read_claim
from derive.evaluate import search
from derive.forms.errors import ReadingError


def cases():
    given = []
    for line in Path(__file__).with_name("declared.txt").read_text(encoding="utf-8").splitlines():
        mark, _, rest = line.partition(" ")
        if mark == "@":
            given = rest.split(" ;; ")
        elif mark not in ("", "#"):
            yield pytest.param(mark, rest, given, id=rest)


def outcome(latex, given):
    try:
        claim = read_claim(latex, given)
    except ReadingError as error:
        return "ill-formed" if error.flaw else "unread", str(error)
    found = search(claim, "quick")
    return {"holds": "true", "fails": "false"}.get(found.status, found.status), found.detail


@pytest.mark.parametrize(("expected", "latex", "given"), list(cases()))
def test_spelling(expected, latex, given):
    found, detail = outcome(latex, given)
    assert found == expected, detail
