"""The displays of `undeclared.txt` get the verdicts that a reader who knows the notation would give."""

from pathlib import Path

import pytest

from derive.documents import read_text
from derive.engine.answering import answer
from derive.engine.planning import plan

LINES = Path(__file__).with_name("undeclared.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" ", 1) for line in LINES if not line.startswith("#")]
CONFIRMED = ("proved", "tested")


def findings(displays):
    text = "".join(f"\\[ {display} \\]\n" for display in displays.split(" ;; "))
    made = plan(read_text(text, "notes", "latex"))
    return made.reports([answer(question.link) for question in made.questions])[0].relations


@pytest.mark.parametrize(("expected", "displays"), CASES, ids=[displays for _, displays in CASES])
def test_display(expected, displays):
    found = findings(displays)
    summary = [(each.latex, each.verdict, each.reason, each.detail) for each in found]
    if expected == "doubted":
        assert found[-1].verdict not in CONFIRMED, summary
    elif expected == "quiet":
        assert not any(each.alarm for each in found), summary
    else:
        last = [each for each in found if each.line == found[-1].line]
        assert last and all(each.verdict in CONFIRMED for each in last), summary
